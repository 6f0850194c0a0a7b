//! Structs as values, through serde.

use crate::{Declared, Decode, Encode, Is, Reader, Result, Value};

/// Carries a struct as a map keyed by field name, which is how every SDK sends one.
///
/// Declare `Serde<Page>`, emit `Serde(page)` or `Serde(&page)`, and read
/// `let Serde(page): Serde<Page> = record.value()?`. Fields may borrow from the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: serde::Serialize> Encode for Serde<T> {
    fn encode(&self, out: &mut Vec<u8>) {
        if let Err(error) = rmp_serde::encode::write_named(out, &self.0) {
            panic!("cannot serialize {}: {error}", std::any::type_name::<T>());
        }
    }
}

impl<T> Declared for Serde<T> {
    const NAME: &'static str = "map";
}
impl<T: serde::Serialize> Is<Serde<T>> for Serde<T> {}
impl<T: serde::Serialize> Is<Serde<T>> for Serde<&T> {}

impl<'a, T: serde::Deserialize<'a>> Decode<'a> for Serde<T> {
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        Ok(Serde(rmp_serde::from_slice(reader.read::<Value>()?.0.bytes())?))
    }
}
