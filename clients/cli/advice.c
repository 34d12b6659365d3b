#include "advice.h"

#include <string.h>

#include "run.h"

static const char *const phrases[][2] = {
    {"PUT it with a 'biome' to make it", "'spinifex scene create' makes one"},
    {"PATCH it, regenerate it with another seed or biome, or DELETE it first",
     "Change it with 'spinifex scene set' or 'spinifex regenerate', or delete it first"},
    {"DELETE the scene first, or PUT the file", "Delete the scene first, or import the file"},
    {"PUT layers/{layer}", "'spinifex layer set'"},
    {"GET objects", "'spinifex objects'"},
    {"DELETE objects/", "Use 'spinifex object delete' on "},
    {"GET instances", "'spinifex query'"},
    {"POST instances/{id}/restore", "'spinifex instance restore'"},
    {"GET history", "'spinifex history'"},
    {"{\"revision\": n}", "--revision"},
    {"GET /v1/biomes", "'spinifex biomes'"},
    {"GET /v1/models", "'spinifex models'"},
    {"PUT /v1/models/NAME", "'spinifex model put'"},
    {"PUT rooms/", "'spinifex room create' with "},
    {"Send what GET source gave", "Give what 'spinifex source export' wrote"},
    {" (with curl, -T FILE)", ""},
    {" (with curl, -T FILE, not -d)", ""},
    {"GET /v1/openapi.json lists them", "Check the path in SPINIFEX_URL, or upgrade the server"},
};

const char *cli_advice(const char *text) {
    for (size_t i = 0; i < SPX_COUNT(phrases); i++) {
        const char *found = strstr(text, phrases[i][0]);
        if (found) {
            text = cli_format("%.*s%s%s", (int)(found - text), text, phrases[i][1],
                              found + strlen(phrases[i][0]));
        }
    }
    return text;
}
