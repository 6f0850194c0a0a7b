//! What a function can know of its task.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::iter;
use std::rc::Rc;
use std::str::FromStr;

use crate::counters::Counters;
use crate::emit::Sink;
use crate::frame::{self, kind};
use crate::{Decode, Error, Number, Reader, Result, SideFile, Text, Value};

#[derive(Default)]
pub(crate) struct Task {
    pub function: String,
    pub job: String,
    index: usize,
    tag: String,
    reducers: usize,
    pub partition: bool,
    pub group_by: usize,
    pub skip_bad: bool,
    max_frame: usize,
    round: usize,
    params: BTreeMap<String, String>,
    side_files: BTreeMap<String, u64>,
    previous: BTreeMap<String, Number>,
}

impl Decode<'_> for Task {
    fn decode(reader: &mut Reader) -> Result<Task> {
        let mut task = Task::default();
        for (name, value) in reader.read::<BTreeMap<Text, Value>>()? {
            match name.bytes() {
                b"function" => task.function = value.get()?,
                b"job" => task.job = value.get()?,
                b"index" => task.index = value.get()?,
                b"tag" => task.tag = value.get()?,
                b"reducers" => task.reducers = value.get()?,
                b"partition" => task.partition = value.get()?,
                b"group_by" => task.group_by = value.get()?,
                b"skip_bad" => task.skip_bad = value.get()?,
                b"max_frame" => task.max_frame = value.get::<u64>()?.try_into().unwrap_or(usize::MAX),
                b"round" => task.round = value.get()?,
                b"params" => task.params = value.get()?,
                b"side_files" => task.side_files = value.get()?,
                b"previous" => task.previous = value.get()?,
                _ => {}
            }
        }
        // A combiner must answer every group, so it cannot reject one.
        task.skip_bad &= task.function != "combine";
        Ok(task)
    }
}

/// A fault that skipping a record would not mend.
#[derive(Debug)]
pub(crate) struct TaskError(String);

impl Display for TaskError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for TaskError {}

/// The task that a function runs in: its params, counters and side files.
pub struct Context {
    pub(crate) task: Task,
    pub(crate) main: RefCell<Sink>,
    pub(crate) named: Vec<(&'static str, RefCell<Sink>)>,
    pub(crate) file: RefCell<Rc<str>>,
    pub(crate) scratch: RefCell<Vec<u8>>,
    /// The partitioner's error, kept until the function that emitted returns.
    pub(crate) failure: RefCell<Option<Error>>,
    counters: RefCell<Counters>,
}

impl Context {
    /// A param, exactly as the config has it.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.task.params.get(name).map(String::as_str)
    }

    /// A param, parsed; `default` if the config has none of that name.
    pub fn param_or<T: FromStr<Err: Display>>(&self, name: &str, default: T) -> Result<T> {
        let parse =
            |text: &str| Text::from(text).parse().map_err(|error| TaskError(format!("params.{name}: {error}")).into());
        self.param(name).map_or(Ok(default), parse)
    }

    /// Adds an int or a float to a counter.
    pub fn count(&self, name: &str, amount: impl Into<Number>) {
        self.counters.borrow_mut().add(name, amount.into());
    }

    /// A counter of the step or round before; 0 if it was never touched.
    pub fn previous(&self, name: &str) -> Number {
        self.task.previous.get(name).copied().unwrap_or_default()
    }

    /// Opens a file that the config lists under `side_files`.
    pub fn side_file(&self, name: &str) -> Result<SideFile> {
        match self.task.side_files.get(name) {
            Some(&size) => Ok(SideFile::new(name, size)),
            None => {
                Err(TaskError(format!("there is no side file {name:?}: add it under side_files in the config")).into())
            }
        }
    }

    /// The file that the current record of a map comes from.
    pub fn file(&self) -> Rc<str> {
        self.file.borrow().clone()
    }

    /// The tag of the input that a map reads.
    pub fn tag(&self) -> &str {
        &self.task.tag
    }

    /// The number of the split (map, combine) or partition (reduce), from 0.
    pub fn index(&self) -> usize {
        self.task.index
    }

    /// The number of partitions.
    pub fn reducers(&self) -> usize {
        self.task.reducers
    }

    /// The round of a repeated step, from 1.
    pub fn round(&self) -> usize {
        self.task.round
    }

    pub(crate) fn new(task: Task, outputs: impl Iterator<Item = &'static str>) -> Self {
        let sink = |head| RefCell::new(Sink::new(head, task.max_frame));
        let emit = |name: &str| frame::build(kind::EMIT, &[&name]);
        Context {
            main: sink(match task.function.as_str() {
                "combine" => vec![kind::COMBINED],
                "map" if task.partition => vec![kind::PARTITIONED],
                _ => emit(""),
            }),
            named: outputs.map(|name| (name, sink(emit(name)))).collect(),
            task,
            file: RefCell::new("".into()),
            scratch: RefCell::default(),
            failure: RefCell::default(),
            counters: RefCell::default(),
        }
    }

    fn sinks(&self) -> impl Iterator<Item = &RefCell<Sink>> {
        iter::once(&self.main).chain(self.named.iter().map(|(_, sink)| sink))
    }

    pub(crate) fn flush(&self) {
        self.sinks().for_each(|sink| sink.borrow_mut().flush());
    }

    /// Runs a function on the record or group at `index`.
    #[inline(always)]
    pub(crate) fn attempt(&self, index: u32, function: impl FnOnce() -> Result) -> Result {
        frame::set_cursor(index);
        if self.task.skip_bad {
            self.checkpoint();
        }
        let result = function();
        self.check().and(result)
    }

    #[inline(always)]
    pub(crate) fn check(&self) -> Result {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn checkpoint(&self) {
        self.sinks().for_each(|sink| sink.borrow_mut().checkpoint());
        self.counters.borrow_mut().checkpoint();
    }

    /// Undoes the last attempt and reports it as a bad record, or gives the error back if it cannot.
    #[cold]
    pub(crate) fn reject(&self, index: u32, error: Error) -> Result {
        if !self.task.skip_bad || error.is::<TaskError>() || !self.sinks().all(|sink| sink.borrow_mut().roll_back()) {
            return Err(error);
        }
        self.counters.borrow_mut().roll_back();
        frame::send(kind::REJECT, &[&index, &frame::clip(&error.to_string())]);
        Ok(())
    }

    pub(crate) fn finish(&self) -> Result {
        self.check()?;
        self.flush();
        self.counters.borrow().send(Sink::new(vec![kind::COUNTERS], self.task.max_frame));
        frame::send(kind::DONE, &[]);
        Ok(())
    }
}
