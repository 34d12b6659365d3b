#include "server/service/wind_document.h"

#include <string.h>

#include "core/base/json_write.h"

spx_err spx_wind_document_new(const spx_wind *wind, const spx_wind_document **out,
                              spx_problem *problem) {
    spx_buffer text = {0};
    spx_put_object(&text, NULL);
    spx_wind_write(wind, &text);
    spx_end_object(&text);
    spx_wind_document *document =
        text.failed ? NULL : spx_shared_new(sizeof *document + text.size + 1, NULL);
    if (document) {
        document->revision = wind->revision;
        document->wind_clock = wind->wind_clock;
        document->first_end_s = HUGE_VAL;
        for (size_t i = 0; i < wind->event_count; i++) {
            double end_s = spx_wind_event_end_s(&wind->events[i]);
            document->first_end_s = SPX_MIN(document->first_end_s, end_s);
        }
        memcpy(document->json, text.data, text.size);
    }
    spx_buffer_free(&text);
    *out = document;
    return document ? SPX_OK : spx_no_memory(problem);
}

spx_err spx_wind_document_read(const char *json, double server_time_s, spx_wind *out,
                               spx_problem *problem) {
    spx_json document;
    spx_err err = spx_json_parse(json, strlen(json), &document, problem);
    err = err ? err : spx_wind_read(document, out);
    if (!err) {
        spx_wind_expire(out, server_time_s);
    }
    spx_json_free(&document);
    return err;
}

spx_err spx_wind_document_renew(const char *json, double server_time_s,
                                const spx_wind_document **out, spx_problem *problem) {
    spx_wind wind;
    SPX_TRY(spx_wind_document_read(json, server_time_s, &wind, problem));
    return spx_wind_document_new(&wind, out, problem);
}
