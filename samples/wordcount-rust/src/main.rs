//! Counts the words of a text.
//!
//! Input: lines of words, divided by ASCII white space. Output: `word<TAB>count`.

use mrhost::{Emitter, Job, Record, Result, Text};

fn split(line: Record, out: &Emitter<String, i64>) -> Result {
    for word in line.value::<Text>()?.fields() {
        out.emit(word, 1);
    }
    Ok(())
}

// The config sums the ones with the host's built-in combine and reduce.
fn main() {
    mrhost::run([Job::new().map(split).stateless()]);
}
