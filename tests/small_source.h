/* The source file of a scene 256 m square, painted all over, with one shrub and one grass. */
#ifndef SPX_TESTS_SMALL_SOURCE_H
#define SPX_TESTS_SMALL_SOURCE_H

static const char SMALL_SOURCE[] =
    "{\"spinifex_source\":1}\n"
    "{\"setting\":\"bin_size\",\"value\":16}\n"
    "{\"setting\":\"cell\",\"value\":4}\n"
    "{\"setting\":\"generator\",\"value\":1}\n"
    "{\"setting\":\"rect\",\"value\":[0,0,256,256]}\n"
    "{\"setting\":\"seed\",\"value\":1}\n"
    "{\"wind\":\"base\",\"value\":{\"direction\":[1,0],\"gustiness\":0.5,\"seed\":1,\"speed\":7}}\n"
    "{\"layer\":\"vegetation\",\"value\":{\"kind\":\"vegetation\"}}\n"
    "{\"layer\":\"grass\",\"value\":{\"kind\":\"grass\",\"link\":\"vegetation\"}}\n"
    "{\"biome\":\"vegetation\",\"value\":{\"name\":\"a\",\"biome\":{\"species\":[\"bush\","
    "\"blade\"]}}}\n"
    "{\"species\":\"vegetation/"
    "bush\",\"value\":{\"id\":\"bush\",\"stratum\":\"shrub\",\"per_hectare\":400,\"height\":1,"
    "\"crown\":1,\"spacing\":1}}\n"
    "{\"species\":\"vegetation/"
    "blade\",\"value\":{\"id\":\"blade\",\"stratum\":\"grass\",\"per_hectare\":3000,\"height\":0.4,"
    "\"crown\":0.3}}\n"
    "{\"density\":\"vegetation\",\"tile\":[0,0],\"value\":\"AQD/Hw==\"}\n"
    "{\"end\":\"spinifex_source\"}\n";

#endif
