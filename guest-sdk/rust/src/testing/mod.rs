//! Runs a job natively and in memory, for `cargo test` and debuggers.

pub(crate) mod host;
mod order;

use std::collections::BTreeMap;

use crate::encode::Object;
use crate::frame::{self, kind, mark};
use crate::{Decode, Encode, Job, Number, Reader, Result, Text, Value, bail};
use order::Key;

const SAME_GROUP: u8 = 1;

/// A job with its input and settings. Each input is one split.
#[must_use]
pub struct Test {
    job: Job,
    /// Each input's tag and records.
    inputs: Vec<(String, Vec<u8>)>,
    tag: String,
    params: BTreeMap<String, String>,
    side_files: BTreeMap<String, Vec<u8>>,
    previous: BTreeMap<String, Number>,
    round: usize,
    reducers: usize,
    group_by: usize,
    descending: Vec<usize>,
}

/// What a job produced.
#[derive(Debug, Default)]
pub struct Outcome {
    outputs: BTreeMap<String, Vec<u8>>,
    /// The counters that were touched.
    pub counters: BTreeMap<String, Number>,
    /// The lines that were logged.
    pub logs: Vec<String>,
}

struct Shuffled {
    partition: usize,
    order: Key,
    key: Vec<u8>,
    value: Vec<u8>,
}

impl Test {
    /// A test of `job`, with one reducer and no input.
    pub fn new(job: Job) -> Self {
        let (inputs, tag, params, side_files, previous, descending) = Default::default();
        Test { job, inputs, tag, params, side_files, previous, round: 1, reducers: 1, group_by: 0, descending }
    }

    /// Sets the tag of the inputs added after this call.
    pub fn tag(self, tag: &str) -> Self {
        Test { tag: tag.into(), ..self }
    }

    /// Adds an input of records.
    pub fn records<K: Encode, V: Encode>(mut self, records: impl IntoIterator<Item = (K, V)>) -> Self {
        let mut encoded = Vec::new();
        for (key, value) in records {
            key.encode(&mut encoded);
            value.encode(&mut encoded);
        }
        self.inputs.push((self.tag.clone(), encoded));
        self
    }

    /// Adds a text input: each line, keyed by its offset.
    pub fn lines(self, text: impl AsRef<[u8]>) -> Self {
        let mut offset = 0;
        self.records(text.as_ref().split_inclusive(|&byte| byte == b'\n').map(|raw| {
            offset += raw.len();
            let line = raw.strip_suffix(b"\r\n").or(raw.strip_suffix(b"\n")).unwrap_or(raw);
            (offset - raw.len(), Text::from(line))
        }))
    }

    /// Sets a param.
    pub fn param(mut self, name: &str, value: &str) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// Adds a side file.
    pub fn side_file(mut self, name: &str, content: impl Into<Vec<u8>>) -> Self {
        self.side_files.insert(name.into(), content.into());
        self
    }

    /// Sets a counter of the step or round before.
    pub fn previous(mut self, name: &str, value: impl Into<Number>) -> Self {
        self.previous.insert(name.into(), value.into());
        self
    }

    /// Sets the round.
    pub fn round(self, round: usize) -> Self {
        Test { round, ..self }
    }

    /// Sets `reducers`; 0 runs only the map. Without a partitioner, all records go to the first.
    pub fn reducers(self, reducers: usize) -> Self {
        Test { reducers, ..self }
    }

    /// Sets `group_by`.
    pub fn group_by(self, group_by: usize) -> Self {
        Test { group_by, ..self }
    }

    /// Sets `descending`.
    pub fn descending(self, fields: &[usize]) -> Self {
        Test { descending: fields.into(), ..self }
    }

    /// Runs the map, and the job's partitioner, combiner and reduce if it has them.
    pub fn run(self) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let mut shuffled = Vec::new();
        for (index, (tag, records)) in self.inputs.iter().enumerate() {
            let input = [frame::build(kind::RECORDS, &[&format!("input-{index}"), tag]), records.clone()].concat();
            let mapped = self.task("map", index, tag, input, &mut outcome)?;
            if self.reducers == 0 {
                outcome.main().extend(mapped);
                continue;
            }
            let mut records = self.parse(&mapped)?;
            self.sort(&mut records);
            if self.job.combine.is_some() {
                let combined = self.task("combine", index, tag, groups(&records, 0), &mut outcome)?;
                let mut values = Reader::new(&combined);
                records.dedup_by(|a, b| a.order == b.order);
                for record in &mut records {
                    record.value = values.read::<Value>()?.0.to_vec();
                }
            }
            shuffled.extend(records);
        }
        self.sort(&mut shuffled);
        for partition in 0..self.reducers {
            let records = Vec::from_iter(shuffled.drain(..shuffled.partition_point(|r| r.partition == partition)));
            let reduced = match self.job.reduce {
                Some(_) => self.task("reduce", partition, "", groups(&records, self.group_by), &mut outcome)?,
                None => records.into_iter().flat_map(|record| [record.key, record.value]).flatten().collect(),
            };
            outcome.main().extend(reduced);
        }
        Ok(outcome)
    }

    fn partitions(&self) -> bool {
        self.job.partition.is_some() && self.reducers > 0
    }

    fn parse(&self, mapped: &[u8]) -> Result<Vec<Shuffled>> {
        let (mut reader, mut records) = (Reader::new(mapped), Vec::new());
        while !reader.rest().is_empty() {
            let key: Value = reader.read()?;
            let partition = if self.partitions() { reader.read()? } else { 0 };
            if partition >= self.reducers {
                bail!("the partitioner chose {partition}, but reducers is {}", self.reducers);
            }
            let value = reader.read::<Value>()?.0.to_vec();
            records.push(Shuffled { partition, order: key.get()?, key: key.0.to_vec(), value });
        }
        Ok(records)
    }

    fn sort(&self, records: &mut [Shuffled]) {
        records.sort_by(|a, b| a.partition.cmp(&b.partition).then(a.order.compare(&b.order, 0, &self.descending)));
    }

    /// Runs one function on one frame, and returns what it wrote to the main output.
    fn task(&self, function: &str, index: usize, tag: &str, input: Vec<u8>, outcome: &mut Outcome) -> Result<Vec<u8>> {
        let task = Object(&[
            ("function", &function),
            ("job", &self.job.name),
            ("index", &index),
            ("tag", &tag),
            ("reducers", &self.reducers),
            ("partition", &(function == "map" && self.partitions())),
            ("group_by", &self.group_by),
            ("max_frame", &u32::MAX),
            ("round", &self.round),
            ("params", &self.params),
            ("side_files", &BTreeMap::from_iter(self.side_files.iter().map(|(name, data)| (name, data.len())))),
            ("previous", &self.previous),
        ]);
        let frames = vec![frame::build(kind::TASK, &[&task]), input, vec![kind::END]];
        let mut main = Vec::new();
        for written in host::play(&self.job, frames, &self.side_files)? {
            let mut body = Reader::new(&written[1..]);
            match written[0] {
                kind::EMIT => match body.read()? {
                    "" => main.extend(body.rest()),
                    name => outcome.outputs.entry(name.into()).or_default().extend(body.rest()),
                },
                kind::PARTITIONED | kind::COMBINED => main.extend(body.rest()),
                kind::LOG => outcome.logs.push(body.read::<Text>()?.to_string()),
                kind::COUNTERS => {
                    for (name, amount) in pairs(body.rest())? {
                        let total = outcome.counters.entry(name).or_default();
                        *total = *total + amount;
                    }
                }
                _ => {}
            }
        }
        Ok(main)
    }
}

fn groups(records: &[Shuffled], group_by: usize) -> Vec<u8> {
    let mut groups = frame::build(kind::GROUPS, &[&false]);
    for group in records.chunk_by(|a, b| a.order.compare(&b.order, group_by, &[]).is_eq()) {
        for (i, record) in group.iter().enumerate() {
            groups.push(if i == 0 { mark::NEW_GROUP } else { SAME_GROUP });
            groups.extend(record.key.iter().chain(&record.value));
        }
    }
    groups
}

fn pairs<'a, K: Decode<'a>, V: Decode<'a>>(encoded: &'a [u8]) -> Result<Vec<(K, V)>> {
    let (mut reader, mut pairs) = (Reader::new(encoded), Vec::new());
    while !reader.rest().is_empty() {
        pairs.push((reader.read()?, reader.read()?));
    }
    Ok(pairs)
}

impl Outcome {
    /// The records of the main output, partition after partition.
    pub fn records<'a, K: Decode<'a>, V: Decode<'a>>(&'a self) -> Result<Vec<(K, V)>> {
        self.output("")
    }

    /// The records of a named output.
    pub fn output<'a, K: Decode<'a>, V: Decode<'a>>(&'a self, name: &str) -> Result<Vec<(K, V)>> {
        pairs(self.outputs.get(name).map_or(&[], Vec::as_slice))
    }

    fn main(&mut self) -> &mut Vec<u8> {
        self.outputs.entry(String::new()).or_default()
    }
}
