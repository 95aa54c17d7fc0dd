//! Reads a whole file, gzipped or not.

use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::cannot_read(path, &cause))?;
    Ok(bytes)
}

pub struct Unpacked {
    pub bytes: Vec<u8>,
    /// The gzip stream stopped early, and `bytes` is what came before.
    pub is_cut_off: bool,
}

pub fn unpack(packed: &[u8]) -> Result<Unpacked> {
    let mut unpacked = Unpacked { bytes: Vec::new(), is_cut_off: false };
    if packed.starts_with(&[0x1f, 0x8b]) {
        let mut decoder = flate2::bufread::MultiGzDecoder::new(packed);
        match decoder.by_ref().take(limits::FILE_BYTES + 1).read_to_end(&mut unpacked.bytes) {
            Ok(_) => {}
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => unpacked.is_cut_off = true,
            Err(cause) => {
                let offset = packed.len() - decoder.get_ref().len();
                let message = format!("the gzip data is damaged before offset {offset}: {cause}");
                return Err(Error::new(message).help("copy or download the file again"));
            }
        }
    } else {
        unpacked.bytes = packed.to_vec();
    }
    if packed.len().max(unpacked.bytes.len()) as u64 > limits::FILE_BYTES {
        return Err(Error::new(format!("it is larger than {} MiB", limits::FILE_BYTES >> 20)));
    }
    Ok(unpacked)
}
