//! Compressing a generated grid, as the ending of its file's name asks.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use flate2::write::GzEncoder;

use crate::system::{console, failure};

/// The extensions of formats that this cannot write. They are refused, since plain text under such a name would not
/// open.
const OTHER_ENDINGS: &[&str] = &[
    "7z", "br", "bz", "bz2", "bz3", "bzip2", "cab", "gzip", "lha", "lz", "lz4", "lzh", "lzma", "lzo", "rar", "s2",
    "snappy", "sz", "tbz", "tbz2", "tgz", "txz", "tzst", "xz", "z", "zip", "zipx", "zlib", "zstd", "zz",
];

/// A fast level, since grids run to gigabytes. Files are about a third larger than at gzip's default.
const GZIP_LEVEL: u32 = 2;
const ZSTD_LEVEL: i32 = 1;

#[derive(Clone, Copy)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

impl Compression {
    pub fn for_name(path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match ending.as_str() {
            "gz" => Ok(Self::Gzip),
            "zst" => Ok(Self::Zstd),
            other if OTHER_ENDINGS.contains(&other) => Err(failure::usage(format!(
                "{} cannot be compressed as .{other}; choose a name that ends in .gz or .zst",
                console::name(path)
            ))),
            _ => Ok(Self::None),
        }
    }

    /// Compresses what `write` writes into `out`.
    pub fn apply(
        self,
        out: &mut impl Write,
        write: impl FnOnce(&mut dyn Write) -> gridsolve::Result<()>,
    ) -> gridsolve::Result<()> {
        match self {
            Self::None => write(out)?,
            Self::Gzip => {
                let mut encoder = GzEncoder::new(out, flate2::Compression::new(GZIP_LEVEL));
                write(&mut encoder)?;
                encoder.finish()?;
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(out, ZSTD_LEVEL)?;
                encoder.include_checksum(true)?;
                write(&mut encoder)?;
                encoder.finish()?;
            }
        }
        Ok(())
    }
}
