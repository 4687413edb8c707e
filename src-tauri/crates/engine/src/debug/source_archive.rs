//! One file out of a sources jar or a JDK's `src.zip`. The archive's index is streamed: the JDK's would take 6 MB, which
//! the allocator then keeps, for each thread that has read it.

use std::{fs::File, io::Read, path::Path};

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, RECOMMENDED_BUFFER_SIZE, ZipArchive};

const MAX_SOURCE_BYTES: u64 = 8 << 20;

/// The entry's name and content. From Java 9 on, `src.zip` has a folder for each module, so one folder may come first.
pub fn find(path: &Path, inner_path: &str) -> Option<(String, Vec<u8>)> {
    let mut buffer = vec![0; RECOMMENDED_BUFFER_SIZE];
    let archive = ZipArchive::from_file(File::open(path).ok()?, &mut buffer).ok()?;
    let mut entries = archive.entries(&mut buffer);
    while let Some(entry) = entries.next_entry().ok()? {
        let name = String::from_utf8_lossy(entry.file_path().as_bytes());
        if name != inner_path && name.split_once('/').is_none_or(|(_, rest)| rest != inner_path) {
            continue;
        }
        let stored = archive.get_entry(entry.wayfinder()).ok()?;
        let content: Box<dyn Read> = match entry.compression_method() {
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(stored.reader())),
            _ => Box::new(stored.reader()),
        };
        let mut bytes = Vec::new();
        stored.verifying_reader(content).take(MAX_SOURCE_BYTES).read_to_end(&mut bytes).ok()?;
        return Some((name.into_owned(), bytes));
    }
    None
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

    use super::find;

    #[test]
    fn a_file_is_found_at_the_top_or_in_a_module_whether_or_not_it_is_compressed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut archive = ZipWriter::new(file.as_file());
        for (name, method) in
            [("a/Café.java", CompressionMethod::Stored), ("module/a/B.java", CompressionMethod::Deflated)]
        {
            archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
            archive.write_all(format!("in {name}").as_bytes()).unwrap();
        }
        archive.finish().unwrap();

        assert_eq!(find(file.path(), "a/Café.java"), Some(("a/Café.java".into(), "in a/Café.java".into())));
        assert_eq!(find(file.path(), "a/B.java"), Some(("module/a/B.java".into(), "in module/a/B.java".into())));
        assert_eq!(find(file.path(), "B.java"), None);
    }
}
