// mrhost.h: write MapReduce jobs for mrhost in C11. docs/c-sdk.md is the manual.
//
//     static void split(mr_task *task, mr_value offset, mr_value line) {
//         (void)offset;
//         mr_fields fields = mr_fields_of(mr_as_text(task, line));
//         for (mr_text word; mr_next_field(&fields, &word);) mr_emit(task, mr_str(word), mr_int(1));
//     }
//     static const mr_job job = {.maps = {{.each = split, .key = MR_STR, .value = MR_INT}}};
//     MR_MAIN(&job)
//
// Everything is static, so any number of files may include it. Names that start with mr_x_ are private.
#ifndef MRHOST_H
#define MRHOST_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __wasm__
#include <wasm_simd128.h>
#endif

#define MR_X_HOT static inline __attribute__((always_inline, unused))
#define MR_X_COLD static __attribute__((noinline, unused))
#define MR_X_PRINTF __attribute__((format(printf, 2, 3)))

// ---- Text ----

// Borrowed bytes, not NUL-terminated and not always UTF-8. Print one with "%.*s" and MR_SHOW.
typedef struct {
    const char *ptr;
    size_t len;
    bool padded; // private: MR_X_BLOCK bytes past the end may be read
} mr_text;

#define MR_SHOW(text) (int)(text).len, (text).ptr

enum { MR_X_BLOCK = 64 };

MR_X_HOT mr_text mr_text_of(const void *ptr, size_t len) { return (mr_text){(const char *)ptr, len, false}; }

MR_X_HOT mr_text mr_slice(mr_text text, size_t start, size_t end) {
    return (mr_text){text.ptr + start, end - start, text.padded};
}

MR_X_HOT bool mr_equals(mr_text text, const char *string) {
    return text.len == strlen(string) && memcmp(text.ptr, string, text.len) == 0;
}

// Moves what precedes the first separator from *rest to *before. Without one, it moves all and returns false.
MR_X_HOT bool mr_cut(mr_text *rest, char separator, mr_text *before) {
    const uint64_t ones = UINT64_MAX / 0xff;
    mr_text text = *rest;
    size_t at = 0;
    // Eight bytes at a time, which needs a little-endian machine as wasm is.
    for (uint64_t word; at < text.len && (text.padded || text.len - at >= 8); at += 8) {
        memcpy(&word, text.ptr + at, 8);
        word ^= ones * (uint8_t)separator;
        uint64_t zeros = (word - ones) & ~word & ones << 7;
        if (zeros) {
            at += (size_t)__builtin_ctzll(zeros) / 8;
            break;
        }
    }
    while (at < text.len && text.ptr[at] != separator) at++;
    bool found = at < text.len;
    *before = mr_slice(text, 0, found ? at : text.len);
    *rest = mr_slice(text, found ? at + 1 : text.len, text.len);
    return found;
}

// Reads a whole text as a decimal integer with an optional sign. It is false for anything else, or on overflow.
MR_X_HOT bool mr_parse_int(mr_text text, int64_t *result) {
    bool negative = text.len > 0 && text.ptr[0] == '-';
    size_t at = negative || (text.len > 0 && text.ptr[0] == '+');
    uint64_t n = 0;
    if (at == text.len) return false;
    for (; at < text.len; at++) {
        unsigned digit = (uint8_t)text.ptr[at] - (unsigned)'0';
        if (digit > 9 || n > INT64_MAX / 10) return false;
        n = n * 10 + digit;
    }
    if (n > (uint64_t)INT64_MAX + negative) return false;
    *result = (int64_t)(negative ? 0 - n : n);
    return true;
}

// Reads a whole text of up to 511 bytes as strtod does.
static inline bool mr_parse_float(mr_text text, double *result) {
    char copy[512], *end;
    if (text.len == 0 || text.len >= sizeof copy || (uint8_t)text.ptr[0] <= ' ') return false;
    memcpy(copy, text.ptr, text.len);
    copy[text.len] = 0;
    *result = strtod(copy, &end);
    return end == copy + text.len;
}

// The runs of a text between ASCII white space: space, and tab to carriage return.
typedef struct {
    mr_text text;
    size_t scanned;
    uint64_t edges;    // a bit for each place in the last block scanned where a field starts or ends
    uint64_t in_field; // 1 if that block ends inside a field
} mr_fields;

// A bit for each of the first len bytes, up to a block, that is not white space.
#ifdef __wasm__
__attribute__((target("simd128")))
#endif
static inline uint64_t mr_x_field_bits(const char *bytes, size_t len, bool padded) {
    uint64_t spaces = 0;
    if (len > MR_X_BLOCK) len = MR_X_BLOCK;
    uint64_t within = UINT64_MAX >> (MR_X_BLOCK - len);
    if (padded || len == MR_X_BLOCK) {
#ifdef __wasm__
#pragma clang loop unroll(full)
        for (int at = 0; at < MR_X_BLOCK; at += 16) {
            v128_t some = wasm_v128_load(bytes + at);
            v128_t control = wasm_u8x16_lt(wasm_i8x16_sub(some, wasm_i8x16_splat('\t')), wasm_i8x16_splat(5));
            v128_t blank = wasm_i8x16_eq(some, wasm_i8x16_splat(' '));
            spaces |= (uint64_t)wasm_i8x16_bitmask(wasm_v128_or(control, blank)) << at;
        }
        return ~spaces & within;
#endif
    }
    for (size_t at = 0; at < len; at++) {
        spaces |= (uint64_t)(bytes[at] == ' ' || (bytes[at] >= '\t' && bytes[at] <= '\r')) << at;
    }
    return ~spaces & within;
}

MR_X_HOT bool mr_x_edge(mr_fields *f, size_t *edge) {
    while (f->edges == 0) {
        if (f->scanned >= f->text.len) return false;
        uint64_t inside = mr_x_field_bits(f->text.ptr + f->scanned, f->text.len - f->scanned, f->text.padded);
        f->edges = inside ^ (inside << 1 | f->in_field);
        f->in_field = inside >> 63;
        f->scanned += MR_X_BLOCK;
    }
    *edge = f->scanned - MR_X_BLOCK + (size_t)__builtin_ctzll(f->edges);
    f->edges &= f->edges - 1;
    return true;
}

MR_X_HOT mr_fields mr_fields_of(mr_text text) { return (mr_fields){text, 0, 0, 0}; }

MR_X_HOT bool mr_next_field(mr_fields *fields, mr_text *field) {
    size_t start, end = fields->text.len;
    if (!mr_x_edge(fields, &start)) return false;
    mr_x_edge(fields, &end);
    *field = mr_slice(fields->text, start, end);
    return true;
}

// ---- Values ----

// MR_ANY is only declared, and MR_EXT only passed on.
typedef enum { MR_ANY, MR_NIL, MR_BOOL, MR_INT, MR_FLOAT, MR_STR, MR_BIN, MR_ARRAY, MR_MAP, MR_EXT } mr_type;

// A key or a value. It borrows its text and items. Only type and len are public.
typedef struct mr_value {
    mr_type type;
    size_t len;     // the bytes of a str or bin, the items of an array, the pairs of a map
    size_t encoded; // if not 0, as.bytes holds the whole value in that many bytes of msgpack
    bool variant;   // an int above INT64_MAX, a float of 32 bits, or a padded text
    union {
        int64_t i;
        double f;
        const char *bytes;
        const struct mr_value *items;
    } as;
} mr_value;

MR_X_HOT mr_value mr_nil(void) { return (mr_value){.type = MR_NIL}; }
MR_X_HOT mr_value mr_bool(bool b) { return (mr_value){.type = MR_BOOL, .as.i = b}; }
MR_X_HOT mr_value mr_int(int64_t n) { return (mr_value){.type = MR_INT, .as.i = n}; }
MR_X_HOT mr_value mr_uint(uint64_t n) { return (mr_value){.type = MR_INT, .variant = n >> 63, .as.i = (int64_t)n}; }
MR_X_HOT mr_value mr_float(double x) { return (mr_value){.type = MR_FLOAT, .as.f = x}; }
MR_X_HOT mr_value mr_float32(float x) { return (mr_value){.type = MR_FLOAT, .variant = true, .as.f = x}; }

MR_X_HOT mr_value mr_str(mr_text text) {
    return (mr_value){.type = MR_STR, .len = text.len, .variant = text.padded, .as.bytes = text.ptr};
}
MR_X_HOT mr_value mr_cstr(const char *string) { return mr_str(mr_text_of(string, strlen(string))); }
MR_X_HOT mr_value mr_bin(const void *bytes, size_t len) {
    return (mr_value){.type = MR_BIN, .len = len, .as.bytes = (const char *)bytes};
}
MR_X_HOT mr_value mr_array(const mr_value *items, size_t count) {
    return (mr_value){.type = MR_ARRAY, .len = count, .as.items = items};
}
// items holds key, value, key, value...
MR_X_HOT mr_value mr_map(const mr_value *items, size_t pairs) {
    return (mr_value){.type = MR_MAP, .len = pairs, .as.items = items};
}

// A tuple or a map of the arguments, valid until the end of the enclosing block.
#define MR_TUPLE(...) mr_array((mr_value[]){__VA_ARGS__}, MR_X_COUNT(__VA_ARGS__))
#define MR_PAIRS(...) mr_map((mr_value[]){__VA_ARGS__}, MR_X_COUNT(__VA_ARGS__) / 2)
#define MR_X_COUNT(...) (sizeof((mr_value[]){__VA_ARGS__}) / sizeof(mr_value))

static inline const char *mr_type_name(mr_type type) {
    static const char names[][6] = {"any", "nil", "bool", "int", "float", "str", "bin", "array", "map", "ext"};
    return names[type];
}

// ---- Jobs ----

typedef struct mr_task mr_task;

// key and value declare what is emitted, which picks the output's default classes.
typedef struct {
    const char *tag; // NULL takes every input whose tag has no map of its own
    mr_type key, value;
    void (*setup)(mr_task *);
    void (*each)(mr_task *, mr_value key, mr_value value);
    void (*finish)(mr_task *);
} mr_mapper;

// each gets the full key of the group's first value, and reads the values with mr_next_value.
typedef struct {
    mr_type key, value;
    void (*setup)(mr_task *);
    void (*each)(mr_task *, mr_value key);
    void (*finish)(mr_task *);
} mr_reducer;

typedef struct {
    const char *name;
    mr_type key, value;
} mr_output;

// The most maps, and the most named outputs, of one job.
#ifndef MR_MAX_STREAMS
#define MR_MAX_STREAMS 32
#endif

// Every field is optional.
typedef struct {
    const char *name;
    bool stateless; // the map keeps nothing between records, so several instances may share a split
    mr_mapper maps[MR_MAX_STREAMS];
    // What combine returns must outlive the call: a number, or text and items in static memory.
    mr_value (*combine)(mr_task *, mr_value key);
    // Under group_by, key has only the fields that form the group: a shorter tuple, or one bare field.
    int (*partition)(mr_task *, mr_value key);
    mr_reducer reduce;
    mr_output outputs[MR_MAX_STREAMS];
} mr_job;

typedef struct {
    char *bytes;
    size_t len, cap;
} mr_x_buffer;

// A frame being filled with records. It is sent at limit, and can be cut back to checkpoint unless that is 0.
typedef struct {
    mr_x_buffer frame;
    size_t head, limit, checkpoint;
} mr_x_sink;

typedef struct {
    char *name;
    mr_value total, at_checkpoint;
} mr_x_counter;

// Where frames go when a guest runs natively; mrhost_test.h has one.
typedef struct mr_host {
    size_t (*read)(struct mr_host *, void *buffer, size_t cap);
    void (*write)(struct mr_host *, const void *frame, size_t len);
} mr_host;

struct mr_task {
    int index;    // the number of the split (map, combine) or partition (reduce), from 0
    int reducers; // the number of partitions
    int round;    // the round of a repeated step, from 1
    mr_text tag;  // the tag of the input that a map reads
    mr_text file; // the file that a map's current record comes from
    bool failed;  // mr_fail was called for the current record or group

    // The rest is private.
    mr_host *host;
    const mr_job *job;
    volatile uint32_t cursor;
    bool skip_bad, partition, fatal;
    size_t group_by, max_frame;
    mr_value params, side_files, previous;
    mr_x_buffer task_frame, input, side, scratch, group_key, short_key;
    const char *at, *end; // the part of the input that is unread
    mr_value key;         // the last full key read
    bool open;            // the frame's last group goes on in the next
    bool first;           // the group's first value is next
    bool continued;       // the group began in an earlier frame
    mr_x_sink sinks[1 + MR_MAX_STREAMS];
    size_t sink_count;
    size_t word_limit; // below this size, the main frame takes a word and a small int with no other check
    mr_x_counter *counters;
    size_t counter_count;
    char message[4096];
};

// Marks the current record or group as bad: what it emits is dropped. Return soon after. The first message is kept.
MR_X_PRINTF MR_X_COLD void mr_fail(mr_task *task, const char *format, ...) {
    if (task->failed) return;
    va_list args;
    va_start(args, format);
    vsnprintf(task->message, sizeof task->message, format, args);
    va_end(args);
    task->failed = true;
}

// Fails the task for a fault that skipping a record would not mend.
#define MR_X_FATAL(task, ...) ((task)->fatal |= !(task)->failed, mr_fail(task, __VA_ARGS__))

// ---- Encoding ----

static inline void *mr_x_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size);
    if (!resized) {
        fputs("out of memory\n", stderr);
        abort();
    }
    return resized;
}

MR_X_COLD void mr_x_grow(mr_x_buffer *b, size_t more) {
    size_t needed = b->len + more + MR_X_BLOCK;
    b->cap = needed < b->cap * 2 ? b->cap * 2 : needed;
    b->bytes = (char *)mr_x_resize(b->bytes, b->cap);
}

// Returns the end of b, with room for more bytes and a block of padding.
MR_X_HOT char *mr_x_room(mr_x_buffer *b, size_t more) {
    if (__builtin_expect(b->cap - b->len < more + MR_X_BLOCK, 0)) mr_x_grow(b, more);
    return b->bytes + b->len;
}

static inline void mr_x_append(mr_x_buffer *b, const void *bytes, size_t len) {
    if (len > 0) memcpy(mr_x_room(b, len), bytes, len);
    b->len += len;
}

// Appends code, then the low width bytes of n, big-endian.
MR_X_HOT void mr_x_code(mr_x_buffer *b, unsigned code, uint64_t n, size_t width) {
    char *to = mr_x_room(b, 0);
    b->len += 1 + width;
    to[0] = (char)code;
    if (width > 0) {
        n = __builtin_bswap64(n << (64 - 8 * width));
        memcpy(to + 1, &n, 8);
    }
}

// Appends the 16-bit length that starts with code, or the 32-bit one that follows it.
static inline void mr_x_length(mr_x_buffer *b, unsigned code, size_t n) {
    mr_x_code(b, code + (n > 0xffff), n, n > 0xffff ? 4 : 2);
}

MR_X_HOT void mr_x_put_int(mr_x_buffer *b, int64_t n, bool above_int64) {
    uint64_t u = (uint64_t)n;
    if (n >= 0 || above_int64) {
        unsigned size = (unsigned)((u > UINT8_MAX) + (u > UINT16_MAX) + (u > UINT32_MAX));
        if (u < 0x80) mr_x_code(b, (unsigned)u, 0, 0);
        else mr_x_code(b, 0xcc + size, u, (size_t)1 << size);
    } else {
        unsigned size = (unsigned)((n < INT8_MIN) + (n < INT16_MIN) + (n < INT32_MIN));
        if (n >= -32) mr_x_code(b, (unsigned)u, 0, 0);
        else mr_x_code(b, 0xd0 + size, u, (size_t)1 << size);
    }
}

MR_X_COLD void mr_x_put_any(mr_x_buffer *b, const mr_value *v);

// For a short, padded str, one wide copy is much cheaper than a call to memcpy.
MR_X_HOT bool mr_x_is_word(mr_value v) { return v.type == MR_STR && v.variant && v.len <= 16; }

MR_X_HOT void mr_x_copy_word(char *to, mr_value word) {
    to[0] = (char)(0xa0 | word.len);
    memcpy(to + 1, word.as.bytes, 8);
    memcpy(to + 9, word.as.bytes + 8, 8);
}

// Writes the commonest values in line.
MR_X_HOT void mr_x_put(mr_x_buffer *b, mr_value v) {
    if (mr_x_is_word(v)) {
        mr_x_copy_word(mr_x_room(b, 0), v);
        b->len += 1 + v.len;
    } else if (v.type == MR_INT) {
        mr_x_put_int(b, v.as.i, v.variant);
    } else {
        mr_value copy = v; // keeps v out of memory on the paths above
        mr_x_put_any(b, &copy);
    }
}

MR_X_COLD void mr_x_put_any(mr_x_buffer *b, const mr_value *v) {
    bool is_map = v->type == MR_MAP, is_str = v->type == MR_STR;
    if (v->encoded) {
        mr_x_append(b, v->as.bytes, v->encoded);
    } else if (is_str || v->type == MR_BIN) {
        if (is_str && v->len < 32) mr_x_code(b, 0xa0 | (unsigned)v->len, 0, 0);
        else if (v->len < 256) mr_x_code(b, is_str ? 0xd9 : 0xc4, v->len, 1);
        else mr_x_length(b, is_str ? 0xda : 0xc5, v->len);
        mr_x_append(b, v->as.bytes, v->len);
    } else if (is_map || v->type == MR_ARRAY) {
        if (v->len < 16) mr_x_code(b, (is_map ? 0x80 : 0x90) | (unsigned)v->len, 0, 0);
        else mr_x_length(b, is_map ? 0xde : 0xdc, v->len);
        for (size_t i = 0; i < v->len << is_map; i++) mr_x_put(b, v->as.items[i]);
    } else if (v->type == MR_FLOAT && v->variant) {
        union {
            float f;
            uint32_t bits;
        } narrow = {(float)v->as.f};
        mr_x_code(b, 0xca, narrow.bits, 4);
    } else if (v->type == MR_FLOAT) {
        mr_x_code(b, 0xcb, (uint64_t)v->as.i, 8);
    } else if (v->type == MR_INT) {
        mr_x_put_int(b, v->as.i, v->variant);
    } else {
        mr_x_code(b, v->type == MR_BOOL ? 0xc2 | (unsigned)v->as.i : 0xc0, 0, 0);
    }
}

// ---- Decoding. The host has checked these bytes, and padding follows them. ----

MR_X_HOT uint64_t mr_x_number(const char **at, size_t width) {
    uint64_t n;
    memcpy(&n, *at, 8);
    *at += width;
    return __builtin_bswap64(n) >> (64 - 8 * width);
}

// Reads a value, but stops before the items of an array or map.
MR_X_HOT mr_value mr_x_head(const char **at) {
    const char *start = *at;
    unsigned code = (uint8_t)*(*at)++;
    mr_value v = {.type = MR_STR};
    if (code < 0x80 || code >= 0xe0) return mr_int((int8_t)code);
    if (code < 0xa0) return (mr_value){.type = code < 0x90 ? MR_MAP : MR_ARRAY, .len = code & 15};
    if (code < 0xc0) {
        v.len = code & 31;
    } else if (code >= 0xd9 && code <= 0xdb) {
        v.len = (size_t)mr_x_number(at, 1u << (code - 0xd9));
    } else if (code >= 0xcc && code <= 0xcf) {
        return mr_uint(mr_x_number(at, 1u << (code - 0xcc)));
    } else if (code >= 0xd0 && code <= 0xd3) {
        unsigned width = 1u << (code - 0xd0), spare = 64 - 8 * width;
        return mr_int((int64_t)(mr_x_number(at, width) << spare) >> spare);
    } else if (code >= 0xdc) {
        return (mr_value){.type = code < 0xde ? MR_ARRAY : MR_MAP, .len = (size_t)mr_x_number(at, 2u << (code & 1))};
    } else if (code == 0xcb) {
        return (mr_value){.type = MR_FLOAT, .as.i = (int64_t)mr_x_number(at, 8)};
    } else if (code == 0xca) {
        union {
            uint32_t bits;
            float f;
        } narrow = {(uint32_t)mr_x_number(at, 4)};
        return mr_float32(narrow.f);
    } else if (code < 0xc4) {
        return code < 0xc2 ? mr_nil() : mr_bool(code & 1);
    } else if (code <= 0xc6) {
        v.type = MR_BIN;
        v.len = (size_t)mr_x_number(at, 1u << (code - 0xc4));
    } else {
        size_t len = code >= 0xd4 ? 1u << (code - 0xd4) : (size_t)mr_x_number(at, 1u << (code - 0xc7));
        *at += 1 + len;
        return (mr_value){.type = MR_EXT, .encoded = (size_t)(*at - start), .as.bytes = start};
    }
    v.variant = true;
    v.as.bytes = *at;
    *at += v.len;
    return v;
}

MR_X_HOT uint64_t mr_x_children(mr_value v) {
    return v.type == MR_MAP ? 2 * (uint64_t)v.len : v.type == MR_ARRAY ? v.len : 0;
}

MR_X_COLD const char *mr_x_skip(const char *at, uint64_t values) {
    for (; values > 0; values--) values += mr_x_children(mr_x_head(&at));
    return at;
}

MR_X_HOT mr_value mr_x_read_inline(const char **at) {
    const char *start = *at;
    mr_value v = mr_x_head(at);
    if (v.type == MR_ARRAY || v.type == MR_MAP) {
        *at = mr_x_skip(*at, mr_x_children(v));
        v.as.bytes = start;
        v.encoded = (size_t)(*at - start);
    }
    return v;
}

MR_X_COLD mr_value mr_x_read(const char **at) { return mr_x_read_inline(at); }

// ---- Reading values. On the wrong type, each call fails the record and returns zero or empty. ----

MR_X_HOT bool mr_x_expect(mr_task *task, mr_value v, mr_type type, mr_type other) {
    if (v.type == type || v.type == other) return true;
    mr_fail(task, "found %s where %s belongs", mr_type_name(v.type), mr_type_name(type));
    return false;
}

MR_X_HOT bool mr_as_bool(mr_task *task, mr_value v) { return mr_x_expect(task, v, MR_BOOL, MR_BOOL) && v.as.i; }

MR_X_HOT int64_t mr_as_int(mr_task *task, mr_value v) {
    if (!mr_x_expect(task, v, MR_INT, MR_INT)) return 0;
    if (v.variant) mr_fail(task, "%llu does not fit int64_t", (unsigned long long)v.as.i);
    return v.variant ? 0 : v.as.i;
}

MR_X_HOT uint64_t mr_as_uint(mr_task *task, mr_value v) {
    if (!mr_x_expect(task, v, MR_INT, MR_INT)) return 0;
    if (v.variant || v.as.i >= 0) return (uint64_t)v.as.i;
    mr_fail(task, "%lld does not fit uint64_t", (long long)v.as.i);
    return 0;
}

// Takes an int too.
MR_X_HOT double mr_as_float(mr_task *task, mr_value v) {
    if (!mr_x_expect(task, v, MR_FLOAT, MR_INT)) return 0;
    return v.type == MR_FLOAT ? v.as.f : v.variant ? (double)(uint64_t)v.as.i : (double)v.as.i;
}

// Takes a str or a bin.
MR_X_HOT mr_text mr_as_text(mr_task *task, mr_value v) {
    return mr_x_expect(task, v, MR_STR, MR_BIN) ? (mr_text){v.as.bytes, v.len, v.variant} : mr_text_of("", 0);
}

// The items of an array, or the keys and values of a map in turn.
typedef struct {
    const char *at;
    const mr_value *built;
    uint64_t left;
} mr_items;

MR_X_HOT mr_items mr_items_of(mr_task *task, mr_value v) {
    mr_items items = {NULL, NULL, 0};
    if (!mr_x_expect(task, v, MR_ARRAY, MR_MAP)) return items;
    items.left = mr_x_children(v);
    if (v.encoded) {
        unsigned code = (uint8_t)v.as.bytes[0];
        items.at = v.as.bytes + (code < 0xa0 ? 1 : 1 + (2 << (code & 1)));
    } else {
        items.built = v.as.items;
    }
    return items;
}

MR_X_HOT bool mr_next_item(mr_items *items, mr_value *item) {
    if (items->left == 0) return false;
    items->left--;
    *item = items->built ? *items->built++ : mr_x_read(&items->at);
    return true;
}

// A field of a tuple, from 0.
static inline mr_value mr_item(mr_task *task, mr_value tuple, size_t index) {
    mr_items items = mr_items_of(task, tuple);
    size_t at = 0;
    for (mr_value item; mr_next_item(&items, &item); at++) {
        if (at == index) return item;
    }
    mr_fail(task, "a tuple of %zu fields has no field %zu", at, index);
    return mr_nil();
}

// The value of a map under a name, or nil. Other SDKs send structs as such maps.
static inline mr_value mr_member(mr_task *task, mr_value map, const char *name) {
    if (!mr_x_expect(task, map, MR_MAP, MR_MAP)) return mr_nil();
    mr_items items = mr_items_of(task, map);
    for (mr_value key, value; mr_next_item(&items, &key) && mr_next_item(&items, &value);) {
        if (key.type == MR_STR && mr_equals(mr_as_text(task, key), name)) return value;
    }
    return mr_nil();
}

// ---- Frames, as docs/abi.md lays them out ----

enum { MR_X_TASK = 1, MR_X_RECORDS, MR_X_GROUPS, MR_X_END, MR_X_SIDE_DATA };
enum { MR_X_HELLO = 16, MR_X_EMIT, MR_X_PARTITIONED, MR_X_COMBINED, MR_X_COUNTERS, MR_X_LOG };
enum { MR_X_SKIP_GROUP = 22, MR_X_SIDE_READ, MR_X_REJECT, MR_X_FAIL, MR_X_DONE };
enum { MR_X_SAME_KEY, MR_X_SAME_GROUP, MR_X_NEW_GROUP };
enum { MR_X_FULL = 64 << 10, MR_X_SIDE_CHUNK = 256 << 10, MR_X_MANY_COUNTERS = 256 };

#ifdef __wasm__
__attribute__((import_module("mrhost_v1"), import_name("read"))) size_t mr_x_import_read(void *, size_t);
__attribute__((import_module("mrhost_v1"), import_name("write"))) void mr_x_import_write(const void *, size_t);
#define MR_X_READ(task, ...) ((void)(task), mr_x_import_read(__VA_ARGS__))
#define MR_X_WRITE(task, ...) ((void)(task), mr_x_import_write(__VA_ARGS__))
#else
#define MR_X_READ(task, ...) (task)->host->read((task)->host, __VA_ARGS__)
#define MR_X_WRITE(task, ...) (task)->host->write((task)->host, __VA_ARGS__)
#endif

// Reads the next frame into b and returns its kind.
static inline int mr_x_receive(mr_task *task, mr_x_buffer *b) {
    for (size_t size = 0;;) {
        b->len = 0;
        mr_x_room(b, size);
        size = MR_X_READ(task, b->bytes, b->cap - MR_X_BLOCK);
        if (size <= b->cap - MR_X_BLOCK) {
            b->len = size;
            return b->bytes[0];
        }
    }
}

// Writes a frame of these values, the first its kind.
#define MR_X_SEND(task, ...) mr_x_send(task, MR_TUPLE(__VA_ARGS__))

MR_X_COLD void mr_x_send(mr_task *task, mr_value values) {
    task->scratch.len = 0;
    for (size_t i = 0; i < values.len; i++) mr_x_put_any(&task->scratch, &values.as.items[i]);
    MR_X_WRITE(task, task->scratch.bytes, task->scratch.len);
}

// ---- Emitting ----

static inline void mr_x_flush(mr_task *task, mr_x_sink *sink) {
    if (sink->frame.len == sink->head) return;
    MR_X_WRITE(task, sink->frame.bytes, sink->frame.len);
    sink->frame.len = sink->head;
    sink->checkpoint = 0;
}

MR_X_COLD void mr_x_overflow(mr_task *task, mr_x_sink *sink, size_t last_record) {
    mr_x_buffer *b = &sink->frame;
    if (b->len > task->max_frame && last_record > sink->head) {
        MR_X_WRITE(task, b->bytes, last_record);
        memmove(b->bytes + sink->head, b->bytes + last_record, b->len - last_record);
        b->len -= last_record - sink->head;
    }
    mr_x_flush(task, sink);
}

MR_X_HOT void mr_x_end_record(mr_task *task, mr_x_sink *sink, size_t start) {
    if (__builtin_expect(sink->frame.len >= sink->limit, 0)) mr_x_overflow(task, sink, start);
}

// Appends the partition of the key that the main frame holds from start.
MR_X_COLD void mr_x_put_partition(mr_task *task, size_t start) {
    mr_x_buffer *frame = &task->sinks[0].frame;
    const char *at = mr_x_room(frame, 0) - (frame->len - start);
    mr_value key = mr_x_read(&at);
    if (key.type == MR_ARRAY && task->group_by > 0 && task->group_by <= key.len) {
        const char *fields = mr_items_of(task, key).at;
        if (task->group_by > 1) {
            mr_x_buffer *b = &task->short_key;
            b->len = 0;
            mr_x_length(b, 0xdc, task->group_by);
            mr_x_append(b, fields, (size_t)(mr_x_skip(fields, task->group_by) - fields));
            fields = b->bytes;
        }
        key = mr_x_read(&fields);
    }
    mr_x_put_int(frame, task->job->partition(task, key), false);
}

// Emits a record to the main output. Its bytes are copied before the call returns.
MR_X_HOT void mr_emit(mr_task *task, mr_value key, mr_value value) {
    mr_x_sink *sink = &task->sinks[0];
    size_t start = sink->frame.len;
    if (start < task->word_limit && mr_x_is_word(key) && value.type == MR_INT && (uint64_t)value.as.i < 0x80) {
        char *to = sink->frame.bytes + start;
        sink->frame.len = start + key.len + 2;
        mr_x_copy_word(to, key);
        to[1 + key.len] = (char)value.as.i;
        return;
    }
    mr_x_put(&sink->frame, key);
    if (__builtin_expect(task->partition, 0)) mr_x_put_partition(task, start);
    mr_x_put(&sink->frame, value);
    mr_x_end_record(task, sink, start);
}

// Emits a record to one of the job's named outputs.
static inline void mr_emit_to(mr_task *task, const char *output, mr_value key, mr_value value) {
    for (size_t i = 1; i < task->sink_count; i++) {
        if (strcmp(task->job->outputs[i - 1].name, output) != 0) continue;
        mr_x_sink *sink = &task->sinks[i];
        size_t start = sink->frame.len;
        mr_x_put(&sink->frame, key);
        mr_x_put(&sink->frame, value);
        mr_x_end_record(task, sink, start);
        return;
    }
    MR_X_FATAL(task, "cannot emit to the output \"%s\": list it in the job's outputs", output);
}

// ---- The task's context ----

// Shows a line of up to 4095 bytes to the user, with its task.
MR_X_PRINTF MR_X_COLD void mr_log(mr_task *task, const char *format, ...) {
    char line[sizeof task->message];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    MR_X_SEND(task, mr_int(MR_X_LOG), mr_cstr(line));
}

static inline void mr_x_count(mr_task *task, const char *name, mr_value amount) {
    size_t i = 0;
    while (i < task->counter_count && strcmp(task->counters[i].name, name) != 0) i++;
    if (i == task->counter_count) {
        size_t size = strlen(name) + 1;
        task->counters = (mr_x_counter *)mr_x_resize(task->counters, ++task->counter_count * sizeof(mr_x_counter));
        task->counters[i] = (mr_x_counter){(char *)memcpy(mr_x_resize(NULL, size), name, size), mr_int(0), mr_int(0)};
    }
    mr_value *total = &task->counters[i].total;
    int64_t sum;
    if (total->type == MR_INT && amount.type == MR_INT && !__builtin_add_overflow(total->as.i, amount.as.i, &sum)) {
        total->as.i = sum;
    } else {
        *total = mr_float(mr_as_float(task, *total) + mr_as_float(task, amount));
    }
}

static inline void mr_count(mr_task *task, const char *name, int64_t n) { mr_x_count(task, name, mr_int(n)); }
static inline void mr_count_float(mr_task *task, const char *name, double x) { mr_x_count(task, name, mr_float(x)); }

// A counter of the step or round before; 0 if it was never touched.
static inline double mr_previous(mr_task *task, const char *name) {
    mr_value total = mr_member(task, task->previous, name);
    return total.type == MR_NIL ? 0 : mr_as_float(task, total);
}

// Finds a param, exactly as the config has it. The text lasts for the whole task.
static inline bool mr_param(mr_task *task, const char *name, mr_text *text) {
    mr_value value = mr_member(task, task->params, name);
    if (value.type != MR_NIL) *text = mr_as_text(task, value);
    return value.type != MR_NIL;
}

// A param as a number, or fallback if the config has none of that name. Any other text fails the task.
static inline int64_t mr_param_int(mr_task *task, const char *name, int64_t fallback) {
    mr_text text;
    if (mr_param(task, name, &text) && !mr_parse_int(text, &fallback)) {
        MR_X_FATAL(task, "params.%s is \"%.*s\", but must be an integer", name, MR_SHOW(text));
    }
    return fallback;
}

static inline double mr_param_float(mr_task *task, const char *name, double fallback) {
    mr_text text;
    if (mr_param(task, name, &text) && !mr_parse_float(text, &fallback)) {
        MR_X_FATAL(task, "params.%s is \"%.*s\", but must be a number", name, MR_SHOW(text));
    }
    return fallback;
}

// The size of a file under side_files in the config. An unknown name fails the task.
static inline uint64_t mr_side_size(mr_task *task, const char *name) {
    mr_value size = mr_member(task, task->side_files, name);
    if (size.type != MR_NIL) return mr_as_uint(task, size);
    MR_X_FATAL(task, "there is no side file \"%s\": add it under side_files in the config", name);
    return 0;
}

// Copies len bytes of a side file from offset, or fewer at its end, and returns how many.
static inline size_t mr_side_read(mr_task *task, const char *name, uint64_t offset, void *buffer, size_t len) {
    uint64_t size = mr_side_size(task, name);
    size_t done = 0;
    while (done < len && offset + done < size) {
        size_t wanted = len - done < MR_X_SIDE_CHUNK ? len - done : MR_X_SIDE_CHUNK;
        MR_X_SEND(task, mr_int(MR_X_SIDE_READ), mr_cstr(name), mr_uint(offset + done), mr_uint(wanted));
        mr_x_receive(task, &task->side);
        const char *at = task->side.bytes + 1;
        mr_text data = mr_as_text(task, mr_x_read(&at));
        if (data.len == 0) break;
        memcpy((char *)buffer + done, data.ptr, data.len);
        done += data.len;
    }
    return done;
}

// A whole side file, in memory from malloc that the caller owns.
static inline mr_text mr_side_load(mr_task *task, const char *name) {
    uint64_t size = mr_side_size(task, name);
    char *bytes = (char *)mr_x_resize(NULL, size < SIZE_MAX - MR_X_BLOCK ? (size_t)size + MR_X_BLOCK : SIZE_MAX);
    return (mr_text){bytes, mr_side_read(task, name, 0, bytes, (size_t)size), true};
}

// ---- Input ----

static inline void mr_x_flush_all(mr_task *task) {
    for (size_t i = 0; i < task->sink_count; i++) mr_x_flush(task, &task->sinks[i]);
}

static inline void mr_x_send_counters(mr_task *task) {
    for (size_t i = 0; i < task->counter_count; i++) {
        mr_x_counter *c = &task->counters[i];
        if (c->total.type != MR_INT || c->total.as.i != 0) {
            MR_X_SEND(task, mr_int(MR_X_COUNTERS), mr_cstr(c->name), c->total);
        }
        free(c->name);
    }
    task->counter_count = 0;
}

// Reads the next frame of records or groups. It is false at the end.
MR_X_COLD bool mr_x_next_frame(mr_task *task, int expected) {
    mr_x_flush_all(task);
    // Counters are searched one by one, so a great many are handed to the host, which has a cap for them.
    if (task->counter_count > MR_X_MANY_COUNTERS) mr_x_send_counters(task);
    int kind = mr_x_receive(task, &task->input);
    task->at = task->input.bytes + 1;
    task->end = task->input.bytes + task->input.len;
    task->cursor = kind == expected ? 0 : UINT32_MAX;
    if (kind != expected) {
        if (kind != MR_X_END) MR_X_FATAL(task, "the host sent frame %d in place of %d", kind, expected);
        task->open = false;
    } else if (kind == MR_X_GROUPS) {
        task->open = mr_as_bool(task, mr_x_read(&task->at));
    } else {
        task->file = mr_as_text(task, mr_x_read(&task->at));
        task->at = mr_x_skip(task->at, 1);
    }
    return kind == expected;
}

MR_X_HOT bool mr_x_next_in_frame(mr_task *task, mr_value *value) {
    const char *at = task->at;
    if (task->first) {
        task->first = false;
    } else if (at == task->end || *at == MR_X_NEW_GROUP) {
        return false;
    } else if (*at++ == MR_X_SAME_GROUP) {
        task->at = at;
        task->key = mr_x_read(&task->at);
        at = task->at;
    }
    *value = mr_x_read_inline(&at);
    task->at = at;
    return true;
}

// Reads the group's next value, which is valid until the next call. What is left unread is skipped.
MR_X_HOT bool mr_next_value(mr_task *task, mr_value *value) {
    if (task->failed) return false;
    if (task->at == task->end && task->open) {
        task->continued = true;
        if (!mr_x_next_frame(task, MR_X_GROUPS)) return false;
    }
    return mr_x_next_in_frame(task, value);
}

// The full key of the value read last, which a secondary sort needs.
MR_X_HOT mr_value mr_full_key(const mr_task *task) { return task->key; }

// Notes the state to go back to if the next record is bad, and leaves it room to emit.
MR_X_COLD void mr_x_checkpoint(mr_task *task) {
    for (mr_x_sink *sink = task->sinks; sink < task->sinks + task->sink_count; sink++) {
        if (sink->frame.len >= sink->limit / 2) mr_x_flush(task, sink);
        sink->checkpoint = sink->frame.len;
    }
    for (size_t i = 0; i < task->counter_count; i++) task->counters[i].at_checkpoint = task->counters[i].total;
}

// Undoes the failed record and reports it, if the host allows that and has seen none of its emits.
MR_X_COLD bool mr_x_reject(mr_task *task) {
    if (!task->skip_bad || task->fatal) return false;
    for (mr_x_sink *sink = task->sinks; sink < task->sinks + task->sink_count; sink++) {
        if (sink->checkpoint == 0) return false;
        sink->frame.len = sink->checkpoint;
    }
    for (size_t i = 0; i < task->counter_count; i++) task->counters[i].total = task->counters[i].at_checkpoint;
    MR_X_SEND(task, mr_int(MR_X_REJECT), mr_int(task->cursor), mr_cstr(task->message));
    task->failed = false;
    return true;
}

static inline void mr_x_each_record(mr_task *task, void (*each)(mr_task *, mr_value, mr_value)) {
    while (!task->failed && mr_x_next_frame(task, MR_X_RECORDS)) {
        for (const char *at = task->at; at < task->end; task->cursor++) {
            mr_value key = mr_x_read_inline(&at), value = mr_x_read_inline(&at);
            if (task->skip_bad) mr_x_checkpoint(task);
            each(task, key, value);
            if (task->failed && !mr_x_reject(task)) return;
        }
    }
}

static inline void mr_x_each_group(mr_task *task, void (*each)(mr_task *, mr_value)) {
    while (!task->failed && mr_x_next_frame(task, MR_X_GROUPS)) {
        for (; task->at < task->end; task->cursor++) {
            const char *start = ++task->at;
            mr_value key = task->key = mr_x_read(&task->at);
            if (task->open) { // the key may have to outlive the frame
                task->group_key.len = 0;
                mr_x_append(&task->group_key, start, (size_t)(task->at - start));
                start = task->group_key.bytes;
                key = mr_x_read(&start);
            }
            task->first = true;
            task->continued = false;
            if (task->skip_bad) mr_x_checkpoint(task);
            each(task, key);
            for (mr_value unread; mr_x_next_in_frame(task, &unread);) continue;
            bool unfinished = task->open && task->at == task->end;
            if (task->failed && (unfinished || task->continued || !mr_x_reject(task))) return;
            if (unfinished) MR_X_SEND(task, mr_int(MR_X_SKIP_GROUP));
        }
    }
}

// ---- The conversation ----

static inline const char *mr_x_name(const char *name) { return name ? name : ""; }

static inline void mr_x_put_stream(mr_x_buffer *b, const char *name, mr_type key, mr_type value) {
    mr_x_put(b, MR_TUPLE(mr_cstr(mr_x_name(name)), mr_cstr(mr_type_name(key)), mr_cstr(mr_type_name(value))));
}

static inline void mr_x_put_job(mr_x_buffer *b, const mr_job *job) {
    size_t maps = 0, outputs = 0;
    while (maps < MR_MAX_STREAMS && job->maps[maps].each) maps++;
    while (outputs < MR_MAX_STREAMS && job->outputs[outputs].name) outputs++;
    const mr_value start[] = {
        mr_cstr("name"),    mr_cstr(mr_x_name(job->name)), mr_cstr("stateless"), mr_bool(job->stateless),
        mr_cstr("combine"), mr_bool(job->combine != NULL), mr_cstr("partition"), mr_bool(job->partition != NULL),
        mr_cstr("maps"),
    };
    mr_x_length(b, 0xde, 7);
    for (size_t i = 0; i < sizeof start / sizeof *start; i++) mr_x_put_any(b, &start[i]);
    mr_x_length(b, 0xdc, maps);
    for (const mr_mapper *m = job->maps; m < job->maps + maps; m++) mr_x_put_stream(b, m->tag, m->key, m->value);
    mr_x_put(b, mr_cstr("outputs"));
    mr_x_length(b, 0xdc, outputs);
    for (const mr_output *o = job->outputs; o < job->outputs + outputs; o++) mr_x_put_stream(b, o->name, o->key, o->value);
    mr_x_put(b, mr_cstr("reduce"));
    if (job->reduce.each) mr_x_put_stream(b, "", job->reduce.key, job->reduce.value);
    else mr_x_put(b, mr_nil());
}

static inline void mr_x_hello(mr_task *task, const mr_job *const *jobs, size_t count) {
    mr_x_buffer b = {NULL, 0, 0};
    mr_x_length(&b, 0xdc, count);
    for (size_t i = 0; i < count; i++) mr_x_put_job(&b, jobs[i]);
    mr_value described = {.type = MR_ARRAY, .encoded = b.len, .as.bytes = b.bytes};
    mr_value hello = MR_PAIRS(mr_cstr("cursor"), mr_uint((uintptr_t)&task->cursor), mr_cstr("jobs"), described);
    MR_X_SEND(task, mr_int(MR_X_HELLO), hello);
    free(b.bytes);
}

// A key of the task frame, or the zero of its type.
static inline mr_value mr_x_setting(mr_task *task, const char *name, mr_type type) {
    const char *at = task->task_frame.bytes + 1;
    mr_value value = mr_member(task, mr_x_read(&at), name);
    return value.type != MR_NIL ? value : type == MR_STR ? mr_cstr("") : (mr_value){.type = type};
}

static inline void mr_x_read_task(mr_task *task) {
    mr_x_receive(task, &task->task_frame);
    task->index = (int)mr_as_int(task, mr_x_setting(task, "index", MR_INT));
    task->reducers = (int)mr_as_int(task, mr_x_setting(task, "reducers", MR_INT));
    task->round = (int)mr_as_int(task, mr_x_setting(task, "round", MR_INT));
    task->tag = mr_as_text(task, mr_x_setting(task, "tag", MR_STR));
    task->file = mr_text_of("", 0);
    task->skip_bad = mr_as_bool(task, mr_x_setting(task, "skip_bad", MR_BOOL));
    task->group_by = (size_t)mr_as_uint(task, mr_x_setting(task, "group_by", MR_INT));
    uint64_t max_frame = mr_as_uint(task, mr_x_setting(task, "max_frame", MR_INT));
    task->max_frame = max_frame > 0 && max_frame < SIZE_MAX ? (size_t)max_frame : SIZE_MAX;
    task->params = mr_x_setting(task, "params", MR_MAP);
    task->side_files = mr_x_setting(task, "side_files", MR_MAP);
    task->previous = mr_x_setting(task, "previous", MR_MAP);
}

static inline void mr_x_open_sink(mr_task *task, unsigned kind, const char *output) {
    mr_x_sink *sink = &task->sinks[task->sink_count++];
    mr_x_code(&sink->frame, kind, 0, 0);
    if (kind == MR_X_EMIT) mr_x_put(&sink->frame, mr_cstr(output));
    sink->head = sink->frame.len;
    sink->limit = task->max_frame < MR_X_FULL ? task->max_frame : MR_X_FULL;
}

static inline void mr_x_open_outputs(mr_task *task) {
    mr_x_open_sink(task, task->partition ? MR_X_PARTITIONED : MR_X_EMIT, "");
    mr_x_room(&task->sinks[0].frame, MR_X_FULL);
    if (!task->partition && task->sinks[0].limit > MR_X_BLOCK) task->word_limit = task->sinks[0].limit - MR_X_BLOCK;
    for (size_t i = 0; i < MR_MAX_STREAMS && task->job->outputs[i].name; i++) {
        mr_x_open_sink(task, MR_X_EMIT, task->job->outputs[i].name);
    }
}

static inline void mr_x_hook(mr_task *task, void (*hook)(mr_task *)) {
    if (hook && !task->failed) hook(task);
}

static inline void mr_x_pass_through(mr_task *task, mr_value key, mr_value value) { mr_emit(task, key, value); }

static inline void mr_x_run_map(mr_task *task) {
    static const mr_mapper identity = {.each = mr_x_pass_through};
    const mr_mapper *maps = task->job->maps, *chosen = maps[0].each ? NULL : &identity;
    for (size_t i = 0; i < MR_MAX_STREAMS && maps[i].each; i++) {
        const char *tag = mr_x_name(maps[i].tag);
        if (mr_equals(task->tag, tag) || (!chosen && !*tag)) chosen = &maps[i];
    }
    if (!chosen) {
        MR_X_FATAL(task, "the job has no map for the tag \"%.*s\"", MR_SHOW(task->tag));
        return;
    }
    task->partition = task->job->partition && mr_as_bool(task, mr_x_setting(task, "partition", MR_BOOL));
    mr_x_open_outputs(task);
    mr_x_hook(task, chosen->setup);
    mr_x_each_record(task, chosen->each);
    mr_x_hook(task, chosen->finish);
}

static inline void mr_x_combine(mr_task *task, mr_value key) {
    mr_value value = task->job->combine(task, key);
    size_t start = task->sinks[0].frame.len;
    mr_x_put(&task->sinks[0].frame, value);
    mr_x_end_record(task, &task->sinks[0], start);
}

static inline void mr_x_run(mr_task *task, const mr_job *const *jobs, size_t count) {
    mr_text name = mr_as_text(task, mr_x_setting(task, "job", MR_STR));
    mr_text function = mr_as_text(task, mr_x_setting(task, "function", MR_STR));
    size_t i = 0;
    while (i < count && !mr_equals(name, mr_x_name(jobs[i]->name))) i++;
    if (i == count) {
        MR_X_FATAL(task, "the module has no job \"%.*s\"", MR_SHOW(name));
        return;
    }
    const mr_job *job = task->job = jobs[i];
    if (mr_equals(function, "map")) {
        mr_x_run_map(task);
    } else if (mr_equals(function, "combine") && job->combine) {
        task->skip_bad = false; // a combiner must answer every group
        mr_x_open_sink(task, MR_X_COMBINED, "");
        mr_x_each_group(task, mr_x_combine);
    } else if (mr_equals(function, "reduce") && job->reduce.each) {
        mr_x_open_outputs(task);
        mr_x_hook(task, job->reduce.setup);
        mr_x_each_group(task, job->reduce.each);
        mr_x_hook(task, job->reduce.finish);
    } else {
        MR_X_FATAL(task, "the job has no %.*s", MR_SHOW(function));
    }
}

// Offers jobs to the host and runs the task that it asks for. In wasm, host is not used.
static inline void mr_serve(mr_host *host, const mr_job *const *jobs, size_t count) {
    mr_task task = {.host = host, .cursor = UINT32_MAX};
    mr_x_hello(&task, jobs, count);
    mr_x_read_task(&task);
    mr_x_run(&task, jobs, count);
    if (task.failed) {
        if (task.fatal) task.cursor = UINT32_MAX;
        MR_X_SEND(&task, mr_int(MR_X_FAIL), mr_cstr(task.message));
    } else {
        mr_x_flush_all(&task);
        mr_x_send_counters(&task);
        fflush(stdout);
        MR_X_SEND(&task, mr_int(MR_X_DONE));
    }
    for (size_t i = 0; i < task.counter_count; i++) free(task.counters[i].name);
    for (size_t i = 0; i < task.sink_count; i++) free(task.sinks[i].frame.bytes);
    void *owned[] = {task.counters,      task.task_frame.bytes, task.input.bytes,    task.side.bytes,
                     task.scratch.bytes, task.group_key.bytes,  task.short_key.bytes};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) free(owned[i]);
}

// Defines the guest's main, given pointers to its jobs. Natively it does not, so that a test can have its own.
#ifdef __wasm__
#define MR_MAIN(...)                                               \
    int main(void) {                                               \
        const mr_job *const mr_jobs[] = {__VA_ARGS__};             \
        setvbuf(stdout, NULL, _IOLBF, 0);                          \
        mr_serve(NULL, mr_jobs, sizeof mr_jobs / sizeof *mr_jobs); \
    }
#else
#define MR_MAIN(...) const mr_job *const mr_jobs[] = {__VA_ARGS__};
#endif

#endif
