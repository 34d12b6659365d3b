#include "core/base/sse.h"
#include "harness.h"

/* Each event of the stream as "[id|data]". */
static void assert_events(const char *stream, const char *expected) {
    spx_sse_reader reader = {0};
    spx_buffer events = {0};
    for (const char *end; (end = strchr(stream, '\n')); stream = end + 1) {
        if (spx_sse_read_line(&reader, stream, (size_t)(end - stream))) {
            spx_buffer_printf(&events, "[%s|%s]", reader.id, spx_buffer_text(&reader.data));
        }
    }
    ck_assert_str_eq(spx_buffer_text(&events), expected);
    spx_buffer_free(&events);
    spx_buffer_free(&reader.data);
}

TEST(events_are_read_however_their_lines_are_written) {
    assert_events("id: a:1\nevent: change\ndata: {}\n\ndata:2\n\n", "[a:1|{}][a:1|2]");
    assert_events("id:7\r\ndata: [1,\r\ndata:  2]\r\n\r\n", "[7|[1,\n 2]]");
    assert_events(": a comment\nretry: 5\ndatum: 1\nid\n\n", "[|]");
    assert_events("data: 1\n\ndata: cut short\n", "[|1]");
}
END_TEST

TEST(a_long_id_is_cut) {
    char line[300] = "id:";
    memset(line + 3, 'x', sizeof line - 3);
    spx_sse_reader reader = {0};
    ck_assert(!spx_sse_read_line(&reader, line, sizeof line));
    ck_assert_uint_eq(strspn(reader.id, "x"), sizeof reader.id - 1);
}
END_TEST
