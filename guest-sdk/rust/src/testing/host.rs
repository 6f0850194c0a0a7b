//! A stand-in for the host, which plays given frames to the guest on this thread.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use crate::frame::{self, kind};
use crate::{Job, Reader, Result, run};

#[derive(Default)]
struct Host {
    input: VecDeque<Vec<u8>>,
    side_files: BTreeMap<String, Vec<u8>>,
    output: Vec<Vec<u8>>,
}

thread_local! {
    static HOST: RefCell<Host> = RefCell::default();
}

/// Runs one task and returns the frames that the guest wrote.
pub(super) fn play(job: &Job, input: Vec<Vec<u8>>, side_files: &BTreeMap<String, Vec<u8>>) -> Result<Vec<Vec<u8>>> {
    HOST.set(Host { input: input.into(), side_files: side_files.clone(), output: Vec::new() });
    let result = run::serve(std::slice::from_ref(job));
    frame::STARTED.set(false);
    result.map(|()| HOST.take().output)
}

pub(crate) fn read(buffer: &mut [u8]) -> usize {
    HOST.with_borrow_mut(|host| {
        let size = host.input.front().expect("the guest read past the end frame").len();
        if let Some(room) = buffer.get_mut(..size) {
            room.copy_from_slice(&host.input.pop_front().unwrap_or_default());
        }
        size
    })
}

pub(crate) fn write(written: &[u8]) {
    HOST.with_borrow_mut(|host| match written[0] {
        kind::SIDE_READ => {
            let answer = side_data(host, Reader::new(&written[1..])).expect("a well-formed side read");
            host.input.push_front(answer);
        }
        _ => host.output.push(written.to_vec()),
    });
}

fn side_data(host: &Host, mut request: Reader) -> Result<Vec<u8>> {
    let (name, offset, length): (&str, usize, usize) = (request.read()?, request.read()?, request.read()?);
    let rest = &host.side_files[name][offset..];
    Ok(frame::build(kind::SIDE_DATA, &[&&rest[..length.min(rest.len())]]))
}
