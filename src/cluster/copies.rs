//! The check that all the ranks have the same grid.

use std::fs::Metadata;
use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};
use flate2::CrcWriter;

use super::job::Cluster;
use super::shared_file::SharedFile;
use crate::generate::Generator;
use crate::{Error, ErrorKind, Result};

/// What tells a file from its copies without reading it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Identity {
    /// A checksum of the machine's name.
    machine: u64,
    device: u64,
    /// It is 0 where the system has no such number.
    inode: u64,
    len: u64,
    /// When the file's status last changed, in seconds and nanoseconds. No program can set it.
    changed: [i64; 2],
}

impl Identity {
    #[cfg(unix)]
    fn new(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;

        let mut name = flate2::Crc::new();
        name.update(mpi::environment::processor_name().unwrap_or_default().as_bytes());
        let (device, inode, len) = (metadata.dev(), metadata.ino(), metadata.len());
        Self { machine: name.sum().into(), device, inode, len, changed: [metadata.ctime(), metadata.ctime_nsec()] }
    }

    #[cfg(not(unix))]
    fn new(_: &Metadata) -> Self {
        Self::zeroed()
    }

    /// Device numbers differ between machines that share a file system. So across machines the device is ignored, and
    /// the time of the change must have nanoseconds instead, which would not agree by chance.
    fn is_same_file(self, other: Self) -> bool {
        let on_same_device =
            if self.machine == other.machine { self.device == other.device } else { self.changed[1] != 0 };
        on_same_device
            && self.inode != 0
            && (self.inode, self.len, self.changed) == (other.inode, other.len, other.changed)
    }
}

/// Fails unless every rank's file has the same bytes. Unless it is one file, each rank checksums its whole copy.
pub(super) fn compare_files(cluster: &Cluster, file: &SharedFile) -> Result<()> {
    let identities = cluster.one_from_each(Identity::new(&file.input.opened));
    if identities[1..].iter().all(|other| other.is_same_file(identities[0])) {
        return Ok(());
    }
    let advice = "give every machine the same copy, and let it be written first";
    compare(cluster, file.input.opened.len(), "file", advice)?;
    compare(cluster, cluster.agree(file.checksum())?, "file", advice)
}

/// Fails unless every rank has the same recipe, and the same motif in it.
pub(super) fn compare_recipes(cluster: &Cluster, generator: Generator) -> Result<()> {
    let mut description = CrcWriter::new(io::sink());
    let (options, motif) = generator.description();
    let written = description.write_all(options.as_bytes()).map_err(Error::from);
    cluster.agree(written.and_then(|()| motif.map_or(Ok(()), |motif| motif.write_to(&mut description))))?;
    compare(cluster, description.crc().sum(), "recipe", "give every machine the same options, and the same motif")
}

fn compare<T: Pod + PartialEq>(cluster: &Cluster, own: T, what: &str, advice: &str) -> Result<()> {
    let Some(rank) = cluster.one_from_each(own).windows(2).position(|pair| pair[0] != pair[1]) else { return Ok(()) };
    Err(Error::new(ErrorKind::Io, format!("rank {} sees another {what} than rank {rank} does; {advice}", rank + 1)))
}

#[cfg(test)]
mod tests {
    use super::Identity;

    #[test]
    fn only_one_file_is_spared_the_checksum() {
        let file = Identity { machine: 1, device: 2, inode: 3, len: 4, changed: [5, 6] };
        let remote = Identity { machine: 9, device: 9, ..file };
        assert!(file.is_same_file(file) && file.is_same_file(remote));
        for copy in
            [Identity { device: 9, ..file }, Identity { inode: 9, ..remote }, Identity { changed: [5, 7], ..remote }]
        {
            assert!(!file.is_same_file(copy));
        }
        // Whole seconds may agree by chance.
        assert!(!Identity { changed: [5, 0], ..file }.is_same_file(Identity { changed: [5, 0], ..remote }));
    }
}
