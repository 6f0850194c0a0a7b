// Counts the words of a text.
//
// Input: lines of words, divided by ASCII white space. Output: word<TAB>count.
#include "mrhost.h"

static void split(mr_task *task, mr_value offset, mr_value line) {
    (void)offset;
    mr_fields fields = mr_fields_of(mr_as_text(task, line));
    for (mr_text word; mr_next_field(&fields, &word);) {
        mr_emit(task, mr_str(word), mr_int(1));
    }
}

// The config sums the ones with the host's built-in combine and reduce.
static const mr_job job = {.maps = {{.each = split, .key = MR_STR, .value = MR_INT}}, .stateless = true};

MR_MAIN(&job)
