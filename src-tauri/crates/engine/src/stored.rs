//! Reading the small text files that people keep in a project, as their editors save them.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use encoding_rs::{Encoding, UTF_8};

/// UTF-8, or what a byte order mark says.
pub fn read_text(path: &Path, max_mib: u64) -> io::Result<String> {
    // Opening a pipe would wait for a writer.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take((max_mib << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_mib << 20 {
        return Err(io::Error::other(format!("it is over the limit of {max_mib} MiB")));
    }
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.map(String::from).ok_or_else(|| io::Error::other(format!("it is not valid {}", encoding.name())))
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The names, less the extension, of a folder's files that have it. A folder that is absent has none.
pub fn names_in(folder: &Path, extension: &str) -> Vec<String> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let files = paths.filter(|path| path.extension().is_some_and(|it| it == extension) && path.is_file());
    let mut names: Vec<_> = files.filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned())).collect();
    names.sort();
    names
}
