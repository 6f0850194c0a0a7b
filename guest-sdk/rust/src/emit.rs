//! Emitting records.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::decode::Head;
use crate::encode::array_head;
use crate::frame::FULL;
use crate::job::Partitioner;
use crate::{Context, Encode, Is, Reader, Result, Value, sys};

/// Emits records whose declared types are `K` and `V`. It dereferences to the [`Context`].
pub struct Emitter<'a, K, V> {
    context: &'a Context,
    partition: Option<&'a Partitioner>,
    types: PhantomData<fn(K, V)>,
}

impl<'a, K, V> Emitter<'a, K, V> {
    pub(crate) fn new(context: &'a Context, partition: Option<&'a Partitioner>) -> Self {
        Emitter { context, partition, types: PhantomData }
    }

    /// Emits a record to the main output. Its bytes are copied before the call returns.
    #[inline(always)]
    pub fn emit(&self, key: impl Is<K>, value: impl Is<V>) {
        match self.partition {
            None => self.context.main.borrow_mut().put(key, value),
            Some(partition) => self.emit_partitioned(partition, key, value),
        }
    }

    #[inline(never)]
    fn emit_partitioned(&self, partition: &Partitioner, key: impl Encode, value: impl Encode) {
        let context = self.context;
        let mut sink = context.main.borrow_mut();
        let start = sink.frame.len();
        key.encode(&mut sink.frame);
        let mut scratch = context.scratch.borrow_mut();
        match group_key(&sink.frame[start..], context.task.group_by, &mut scratch)
            .and_then(|key| partition(key, context))
        {
            Ok(number) => {
                number.encode(&mut sink.frame);
                value.encode(&mut sink.frame);
                sink.end_record(start);
            }
            Err(error) => {
                sink.frame.truncate(start);
                context.failure.borrow_mut().get_or_insert(error);
            }
        }
    }

    /// Emits a record to a named output.
    ///
    /// # Panics
    ///
    /// If the job did not declare it with [`Job::output`](crate::Job::output).
    pub fn emit_to<OK, OV>(&self, output: &Output<OK, OV>, key: impl Is<OK>, value: impl Is<OV>) {
        let Some((_, sink)) = self.context.named.iter().find(|(name, _)| *name == output.name) else {
            panic!("the output {:?} is not declared: add .output(...) to the job", output.name);
        };
        sink.borrow_mut().put(key, value);
    }
}

impl<K, V> Deref for Emitter<'_, K, V> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

/// The first `fields` fields of a tuple key, as a tuple unless there is one; any other key whole.
fn group_key<'a>(key: &'a [u8], fields: usize, scratch: &'a mut Vec<u8>) -> Result<Value<'a>> {
    let mut reader = Reader::new(key);
    if !matches!(reader.head()?, Head::Array(n) if 0 < fields && fields <= n) {
        return Ok(Value(key.into()));
    }
    if fields == 1 {
        return reader.read();
    }
    scratch.clear();
    array_head(scratch, fields);
    for _ in 0..fields {
        reader.read::<Value>()?.encode(scratch);
    }
    Ok(Value(scratch.as_slice().into()))
}

/// A named output whose declared types are `K` and `V`.
pub struct Output<K, V> {
    pub(crate) name: &'static str,
    types: PhantomData<fn(K, V)>,
}

impl<K, V> Output<K, V> {
    /// The output that the config lists as `name` under `outputs`.
    pub const fn new(name: &'static str) -> Self {
        Output { name, types: PhantomData }
    }
}

/// A frame being filled with records.
pub(crate) struct Sink {
    pub frame: Vec<u8>,
    head: usize,
    max_frame: usize,
    /// The size at which the frame is sent even in the middle of an input record.
    limit: usize,
    /// The frame's size at the last checkpoint, unless it has been sent since.
    checkpoint: Option<usize>,
}

impl Sink {
    pub fn new(head: Vec<u8>, max_frame: usize) -> Self {
        let max_frame = if max_frame == 0 { usize::MAX } else { max_frame };
        Sink { head: head.len(), frame: head, max_frame, limit: FULL.min(max_frame), checkpoint: None }
    }

    #[inline(always)]
    pub fn put(&mut self, key: impl Encode, value: impl Encode) {
        let start = self.frame.len();
        key.encode(&mut self.frame);
        value.encode(&mut self.frame);
        self.end_record(start);
    }

    #[inline(always)]
    pub fn end_record(&mut self, start: usize) {
        if self.frame.len() >= self.limit {
            self.overflow(start);
        }
    }

    #[cold]
    fn overflow(&mut self, last_record: usize) {
        if self.frame.len() > self.max_frame && last_record > self.head {
            sys::write(&self.frame[..last_record]);
            self.frame.drain(self.head..last_record);
        }
        self.flush();
    }

    pub fn flush(&mut self) {
        if self.frame.len() > self.head {
            sys::write(&self.frame);
            self.frame.truncate(self.head);
            self.checkpoint = None;
        }
    }

    /// Marks the start of an input record, and leaves it room so that its emits can be dropped.
    pub fn checkpoint(&mut self) {
        if self.frame.len() >= self.limit / 2 {
            self.flush();
        }
        self.checkpoint = Some(self.frame.len());
    }

    /// Drops what was emitted since the checkpoint, unless some of it has been sent.
    pub fn roll_back(&mut self) -> bool {
        self.checkpoint.map(|size| self.frame.truncate(size)).is_some()
    }
}
