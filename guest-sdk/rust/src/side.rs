//! Side files, streamed from the host.

use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::ops::Range;

use crate::Text;
use crate::frame::{self, Frame, kind};

const CHUNK: usize = 256 << 10;

/// A read-only side file. It is buffered already, so `lines` and `split` work on it directly.
pub struct SideFile {
    name: String,
    size: u64,
    offset: u64,
    frame: Frame,
    /// Where in the frame the bytes from `offset` on lie.
    unread: Range<usize>,
}

impl SideFile {
    pub(crate) fn new(name: &str, size: u64) -> Self {
        SideFile { name: name.into(), size, offset: 0, frame: Frame::default(), unread: 0..0 }
    }

    /// The file's size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl BufRead for SideFile {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.is_empty() && self.offset < self.size {
            frame::send(kind::SIDE_READ, &[&self.name, &self.offset, &CHUNK]);
            let data = match (self.frame.read(), self.frame.at(1).read::<Text>()) {
                (kind::SIDE_DATA, Ok(data)) => data,
                _ => return Err(io::Error::other("the host sent no side data")),
            };
            self.unread = self.frame.len - data.len()..self.frame.len;
        }
        Ok(&self.frame.at(0).rest()[self.unread.clone()])
    }

    fn consume(&mut self, amount: usize) {
        let amount = amount.min(self.unread.len());
        self.unread.start += amount;
        self.offset += amount as u64;
    }
}

impl Read for SideFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

impl Seek for SideFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(delta) => self.size.checked_add_signed(delta),
            SeekFrom::Current(delta) => self.offset.checked_add_signed(delta),
        }
        .ok_or(io::ErrorKind::InvalidInput)?;
        match offset.checked_sub(self.offset) {
            Some(ahead) if ahead <= self.unread.len() as u64 => self.consume(ahead as usize),
            _ => (self.offset, self.unread) = (offset, 0..0),
        }
        Ok(offset)
    }
}
