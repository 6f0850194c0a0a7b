//! Describing a job.

use crate::encode::Object;
use crate::{Context, Declared, Emitter, Encode, Output, Record, Result, Value, Values, groups, run};

pub(crate) type Partitioner = dyn Fn(Value, &Context) -> Result<usize>;

/// Runs one function over a task's whole input. It is boxed here so that no record costs a dynamic call.
pub(crate) type Runner = Box<dyn Fn(&Context, Option<&Partitioner>) -> Result>;

/// A name, and the declared types of a key and a value.
pub(crate) type Stream = (&'static str, &'static str, &'static str);

/// A map with state. One value sees a whole split, in order, unless the job is stateless.
pub trait Mapper: Sized {
    /// The declared type of emitted keys.
    type Key: Declared;
    /// The declared type of emitted values.
    type Value: Declared;

    /// Runs before the first record.
    fn setup(out: &Emitter<Self::Key, Self::Value>) -> Result<Self>;
    /// Runs for each record.
    fn map(&mut self, record: Record, out: &Emitter<Self::Key, Self::Value>) -> Result;
    /// Runs after the last record.
    fn finish(self, _out: &Emitter<Self::Key, Self::Value>) -> Result {
        Ok(())
    }
}

/// A reduce with state. One value sees a whole partition, in order.
pub trait Reducer: Sized {
    /// The declared type of emitted keys.
    type Key: Declared;
    /// The declared type of emitted values.
    type Value: Declared;

    /// Runs before the first group.
    fn setup(out: &Emitter<Self::Key, Self::Value>) -> Result<Self>;
    /// Runs for each group. `key` is the full key of its first value.
    fn reduce(&mut self, key: Value, values: &mut Values, out: &Emitter<Self::Key, Self::Value>) -> Result;
    /// Runs after the last group.
    fn finish(self, _out: &Emitter<Self::Key, Self::Value>) -> Result {
        Ok(())
    }
}

/// A set of functions. Each is optional.
#[derive(Default)]
#[must_use]
pub struct Job {
    pub(crate) name: &'static str,
    stateless: bool,
    pub(crate) maps: Vec<(Stream, Runner)>,
    pub(crate) combine: Option<Runner>,
    pub(crate) partition: Option<Box<Partitioner>>,
    pub(crate) reduce: Option<(Stream, Runner)>,
    pub(crate) outputs: Vec<Stream>,
}

impl Job {
    /// A job with no name, for a module that holds one.
    pub fn new() -> Self {
        Job::default()
    }

    /// A job that `job: name` in the config selects.
    pub fn named(name: &'static str) -> Self {
        Job { name, ..Job::default() }
    }

    /// Promises that the map keeps nothing between records, so that several instances may share a split.
    pub fn stateless(self) -> Self {
        Job { stateless: true, ..self }
    }

    /// Sets the map for every input whose tag has none of its own.
    pub fn map<K: Declared, V: Declared>(self, map: impl Fn(Record, &Emitter<K, V>) -> Result + 'static) -> Self {
        self.map_tag("", map)
    }

    /// Sets the map for the inputs with a tag.
    pub fn map_tag<K: Declared, V: Declared>(
        mut self,
        tag: &'static str,
        map: impl Fn(Record, &Emitter<K, V>) -> Result + 'static,
    ) -> Self {
        let runner: Runner = Box::new(move |context, partition| {
            let out = Emitter::new(context, partition);
            run::for_each_record(context, |record| map(record, &out))
        });
        self.maps.push(((tag, K::NAME, V::NAME), runner));
        self
    }

    /// Like [`Job::map`], with state.
    pub fn mapper<M: Mapper>(self) -> Self {
        self.mapper_tag::<M>("")
    }

    /// Like [`Job::map_tag`], with state.
    pub fn mapper_tag<M: Mapper>(mut self, tag: &'static str) -> Self {
        let runner: Runner = Box::new(|context, partition| {
            let out = Emitter::new(context, partition);
            let mut mapper = M::setup(&out)?;
            context.check()?;
            run::for_each_record(context, |record| mapper.map(record, &out))?;
            mapper.finish(&out)
        });
        self.maps.push(((tag, M::Key::NAME, M::Value::NAME), runner));
        self
    }

    /// Sets the combiner, which folds values of one key into one of the same type. It runs zero or more times.
    pub fn combine<V: Encode>(self, combine: impl Fn(Value, &mut Values, &Context) -> Result<V> + 'static) -> Self {
        let runner: Runner = Box::new(move |context, _| {
            groups::for_each(context, |key, values| {
                let value = combine(key, values, context)?;
                let mut sink = context.main.borrow_mut();
                let start = sink.frame.len();
                value.encode(&mut sink.frame);
                sink.end_record(start);
                Ok(())
            })
        });
        Job { combine: Some(runner), ..self }
    }

    /// Sets the partitioner, which returns a number below [`Context::reducers`].
    /// Under `group_by`, it gets only the fields that form the group: a shorter tuple, or one bare field.
    pub fn partition(self, partition: impl Fn(Value, &Context) -> Result<usize> + 'static) -> Self {
        Job { partition: Some(Box::new(partition)), ..self }
    }

    /// Sets the reduce. It gets the full key of the group's first value.
    pub fn reduce<K: Declared, V: Declared>(
        self,
        reduce: impl Fn(Value, &mut Values, &Emitter<K, V>) -> Result + 'static,
    ) -> Self {
        let runner: Runner = Box::new(move |context, _| {
            let out = Emitter::new(context, None);
            groups::for_each(context, |key, values| reduce(key, values, &out))
        });
        Job { reduce: Some((("", K::NAME, V::NAME), runner)), ..self }
    }

    /// Like [`Job::reduce`], with state.
    pub fn reducer<R: Reducer>(self) -> Self {
        let runner: Runner = Box::new(|context, _| {
            let out = Emitter::new(context, None);
            let mut reducer = R::setup(&out)?;
            groups::for_each(context, |key, values| reducer.reduce(key, values, &out))?;
            reducer.finish(&out)
        });
        Job { reduce: Some((("", R::Key::NAME, R::Value::NAME), runner)), ..self }
    }

    /// Declares a named output.
    pub fn output<K: Declared, V: Declared>(mut self, output: &Output<K, V>) -> Self {
        self.outputs.push((output.name, K::NAME, V::NAME));
        self
    }
}

/// A job's entry in the hello.
pub(crate) struct Description<'a>(pub &'a Job);

impl Encode for Description<'_> {
    fn encode(&self, out: &mut Vec<u8>) {
        let job = self.0;
        Object(&[
            ("name", &job.name),
            ("stateless", &job.stateless),
            ("maps", &job.maps.iter().map(|(stream, _)| stream).collect::<Vec<_>>()),
            ("combine", &job.combine.is_some()),
            ("partition", &job.partition.is_some()),
            ("reduce", &job.reduce.as_ref().map(|(stream, _)| stream)),
            ("outputs", &job.outputs),
        ])
        .encode(out);
    }
}
