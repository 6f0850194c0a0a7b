// mrhost_test.h: runs one function of a guest natively, for unit tests, debuggers and sanitizers.
// Include it after the guest's source. A guest itself needs only mrhost.h.
#ifndef MRHOST_TEST_H
#define MRHOST_TEST_H

#include "mrhost.h"

// Set job and any settings, run a function, then call mr_test_free.
typedef struct {
    mr_host host; // private
    const mr_job *job;
    const char *tag;
    mr_value params;     // MR_PAIRS(mr_cstr(name), mr_cstr(value), ...)
    mr_value side_files; // the same, with each file's content
    mr_value previous;   // the same, with numbers

    // The rest is private.
    mr_x_buffer frames[3], side, transcript;
    size_t next_frame;
} mr_test;

static inline void mr_x_test_print(mr_x_buffer *b, const char *string) { mr_x_append(b, string, strlen(string)); }

static inline void mr_x_test_show(mr_x_buffer *b, mr_value v) {
    char number[32];
    if (v.type == MR_STR || v.type == MR_BIN) {
        mr_x_append(b, v.as.bytes, v.len);
    } else if (v.type == MR_ARRAY || v.type == MR_MAP) {
        mr_task unused = {0};
        mr_items items = mr_items_of(&unused, v);
        mr_x_test_print(b, v.type == MR_MAP ? "{" : "[");
        for (mr_value item; mr_next_item(&items, &item);) {
            mr_x_test_show(b, item);
            if (items.left > 0) mr_x_test_print(b, v.type == MR_MAP && items.left % 2 ? ":" : ",");
        }
        mr_x_test_print(b, v.type == MR_MAP ? "}" : "]");
    } else if (v.type == MR_INT || v.type == MR_FLOAT) {
        if (v.type == MR_FLOAT) snprintf(number, sizeof number, "%g", v.as.f);
        else if (v.variant) snprintf(number, sizeof number, "%llu", (unsigned long long)v.as.i);
        else snprintf(number, sizeof number, "%lld", (long long)v.as.i);
        mr_x_test_print(b, number);
    } else {
        mr_x_test_print(b, v.type != MR_BOOL ? mr_type_name(v.type) : v.as.i ? "true" : "false");
    }
}

static inline size_t mr_x_test_read(mr_host *host, void *buffer, size_t cap) {
    mr_test *test = (mr_test *)host;
    mr_x_buffer *frame = test->side.len > 0 ? &test->side : &test->frames[test->next_frame];
    size_t size = frame->len;
    if (size <= cap) {
        memcpy(buffer, frame->bytes, size);
        frame->len = 0;
        test->next_frame += frame != &test->side;
    }
    return size;
}

static inline void mr_x_test_side_read(mr_test *test, const char *at) {
    mr_task unused = {0};
    char name[256];
    mr_text wanted = mr_as_text(&unused, mr_x_read(&at));
    snprintf(name, sizeof name, "%.*s", MR_SHOW(wanted));
    mr_text file = mr_as_text(&unused, mr_member(&unused, test->side_files, name));
    size_t offset = (size_t)mr_x_read(&at).as.i, len = (size_t)mr_x_read(&at).as.i;
    mr_x_put(&test->side, mr_int(MR_X_SIDE_DATA));
    mr_x_put(&test->side, mr_bin(file.ptr + offset, len < file.len - offset ? len : file.len - offset));
}

static inline void mr_x_test_write(mr_host *host, const void *frame, size_t len) {
    mr_test *test = (mr_test *)host;
    mr_x_buffer *out = &test->transcript;
    const char *at = (const char *)frame, *end = at + len;
    int kind = *at++;
    if (kind == MR_X_SIDE_READ) mr_x_test_side_read(test, at);
    if (kind == MR_X_SIDE_READ || kind == MR_X_HELLO) return;
    mr_value label = kind == MR_X_EMIT ? mr_x_read(&at)
                                       : mr_cstr(kind == MR_X_COUNTERS ? "counter"
                                                 : kind == MR_X_LOG    ? "log"
                                                 : kind == MR_X_FAIL   ? "fail"
                                                                       : "");
    while (at < end) {
        mr_x_test_show(out, label);
        if (label.len > 0) mr_x_test_print(out, ": ");
        mr_x_test_show(out, mr_x_read(&at));
        if (kind == MR_X_EMIT || kind == MR_X_COUNTERS) {
            mr_x_test_print(out, "\t");
            mr_x_test_show(out, mr_x_read(&at));
        }
        mr_x_test_print(out, "\n");
    }
}

// Runs a function on frames[1].
static inline const char *mr_x_test_run(mr_test *test, const char *function) {
    mr_task unused = {0};
    mr_x_buffer sizes = {NULL, 0, 0};
    mr_items files = mr_items_of(&unused, test->side_files);
    mr_x_length(&sizes, 0xde, test->side_files.len);
    for (mr_value name, content; mr_next_item(&files, &name) && mr_next_item(&files, &content);) {
        mr_x_put(&sizes, name);
        mr_x_put(&sizes, mr_uint(content.len));
    }
    mr_value side_files = {.type = MR_MAP, .encoded = sizes.len, .as.bytes = sizes.bytes};
    mr_x_put(&test->frames[0], mr_int(MR_X_TASK));
    mr_x_put(&test->frames[0],
             MR_PAIRS(mr_cstr("function"), mr_cstr(function), mr_cstr("job"), mr_cstr(mr_x_name(test->job->name)),
                      mr_cstr("tag"), mr_cstr(mr_x_name(test->tag)), mr_cstr("reducers"), mr_int(1), mr_cstr("round"),
                      mr_int(1), mr_cstr("params"), test->params, mr_cstr("side_files"), side_files,
                      mr_cstr("previous"), test->previous));
    free(sizes.bytes);
    mr_x_put(&test->frames[2], mr_int(MR_X_END));

    test->host = (mr_host){mr_x_test_read, mr_x_test_write};
    test->next_frame = test->transcript.len = 0;
    mr_serve(&test->host, &test->job, 1);
    for (int i = 0; i < 3; i++) test->frames[i].len = 0;
    mr_x_append(&test->transcript, "", 1);
    return test->transcript.bytes;
}

static inline void mr_x_test_start_records(mr_test *test) {
    mr_x_put(&test->frames[1], mr_int(MR_X_RECORDS));
    mr_x_put(&test->frames[1], mr_cstr("input"));
    mr_x_put(&test->frames[1], mr_cstr(mr_x_name(test->tag)));
}

static inline const char *mr_x_test_group(mr_test *test, const char *function, mr_value records) {
    mr_x_put(&test->frames[1], mr_int(MR_X_GROUPS));
    mr_x_put(&test->frames[1], mr_bool(false));
    for (size_t i = 0; i < 2 * records.len; i++) {
        if (i % 2 == 0) mr_x_put(&test->frames[1], mr_int(i == 0 ? MR_X_NEW_GROUP : MR_X_SAME_GROUP));
        mr_x_put(&test->frames[1], records.as.items[i]);
    }
    return mr_x_test_run(test, function);
}

// These return a transcript, valid until the next call, with a line for all that the function wrote:
// "KEY\tVALUE", "OUTPUT: KEY\tVALUE", "counter: NAME\tTOTAL", "log: MESSAGE", "fail: MESSAGE", or a combined value.

// Maps each line of text, keyed by its offset.
static inline const char *mr_test_lines(mr_test *test, const char *text) {
    mr_x_test_start_records(test);
    for (mr_text rest = mr_text_of(text, strlen(text)), line; rest.len > 0;) {
        mr_cut(&rest, '\n', &line);
        mr_x_put(&test->frames[1], mr_int(line.ptr - text));
        mr_x_put(&test->frames[1], mr_str(line));
    }
    return mr_x_test_run(test, "map");
}

// Maps records, given as MR_PAIRS(key, value, ...).
static inline const char *mr_test_map(mr_test *test, mr_value records) {
    mr_x_test_start_records(test);
    for (size_t i = 0; i < 2 * records.len; i++) mr_x_put(&test->frames[1], records.as.items[i]);
    return mr_x_test_run(test, "map");
}

// Combine or reduce one group, given as MR_PAIRS(full key, value, ...).
static inline const char *mr_test_combine(mr_test *test, mr_value group) { return mr_x_test_group(test, "combine", group); }
static inline const char *mr_test_reduce(mr_test *test, mr_value group) { return mr_x_test_group(test, "reduce", group); }

// Ends the program with status 1 unless two transcripts are equal.
#define MR_EXPECT(got, want) mr_x_test_expect(got, want, __FILE__, __LINE__)

static inline void mr_x_test_expect(const char *got, const char *want, const char *file, int line) {
    if (strcmp(got, want) == 0) return;
    fprintf(stderr, "%s:%d: got\n%s\nwant\n%s\n", file, line, got, want);
    exit(1);
}

static inline void mr_test_free(mr_test *test) {
    for (int i = 0; i < 3; i++) free(test->frames[i].bytes);
    free(test->side.bytes);
    free(test->transcript.bytes);
}

#endif
