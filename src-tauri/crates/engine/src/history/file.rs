//! The history's SQLite file: JSON records by kind and id, the oldest of which make way.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use hotproof_api::EpochMillis;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};

const VERSION: u32 = 1;
const MAX_OF_A_KIND: u32 = 200;
const MAX_BYTES_OF_A_KIND: u32 = 8 << 20;
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

const SCHEMA: &str = "
    PRAGMA auto_vacuum = FULL;
    BEGIN;
    CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL,
                          PRIMARY KEY (kind, id));";

const PRUNE: &str = "
    DELETE FROM records WHERE rowid IN (
        SELECT place FROM (
            SELECT rowid AS place, row_number() OVER newest AS number, sum(octet_length(body)) OVER newest AS bytes
            FROM records WINDOW newest AS (PARTITION BY kind ORDER BY at DESC, rowid DESC)
        ) WHERE number > ?1 OR bytes > ?2
    )";

pub struct Record {
    pub kind: &'static str,
    pub id: String,
    pub at: EpochMillis,
    pub body: String,
}

pub struct HistoryFile {
    path: PathBuf,
    database: Connection,
    /// What the person should know about this file.
    pub problem: Option<String>,
}

#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("{0}")]
    Damaged(String),
    #[error("it has version {0}, and this Hotproof reads version {VERSION}")]
    Version(u32),
    #[error("{0}")]
    Other(String),
}

impl From<rusqlite::Error> for Unusable {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => Self::Damaged(error.to_string()),
            _ => Self::Other(error.to_string()),
        }
    }
}

impl From<io::Error> for Unusable {
    fn from(error: io::Error) -> Self {
        Self::Other(error.to_string())
    }
}

impl HistoryFile {
    /// A damaged file is moved aside. Where no file can be used, the history lasts as long as this process.
    pub fn open(path: &Path) -> rusqlite::Result<Self> {
        let (shown, mut problem) = (path.display(), None);
        let mut opened = connect(path);
        if let Err(Unusable::Damaged(why)) = &opened {
            let aside = path.with_extension(format!("damaged-{}.sqlite", EpochMillis::now().0));
            let kept = format!("It is kept as {}, and a new history has begun.", aside.display());
            problem = Some(format!("The history file was damaged ({why}). {kept}"));
            opened = fs::rename(path, &aside).map_err(Unusable::from).and_then(|()| connect(path));
        }
        let database = match opened {
            Ok(database) => database,
            Err(why) => {
                problem = Some(format!("The history is not being saved, because {shown} cannot be used: {why}."));
                let database = Connection::open_in_memory()?;
                create(&database)?;
                database
            }
        };
        problem.iter().for_each(|problem| tracing::warn!("{problem}"));
        Ok(Self { path: path.into(), database, problem })
    }

    pub fn write(&mut self, records: &[Record]) {
        let written = self.database.transaction().and_then(|transaction| {
            for Record { kind, id, at, body } in records {
                let values = params![kind, id, at.0 as i64, body];
                transaction.execute("INSERT OR REPLACE INTO records VALUES (?1, ?2, ?3, ?4)", values)?;
            }
            transaction.execute(PRUNE, [MAX_OF_A_KIND, MAX_BYTES_OF_A_KIND])?;
            transaction.commit()
        });
        self.noting_failure("written", written);
    }

    /// Oldest first.
    pub fn all(&mut self, kind: &str) -> Vec<String> {
        let query = self.database.prepare("SELECT body FROM records WHERE kind = ?1 ORDER BY at, rowid");
        let bodies = query.and_then(|mut query| query.query_map([kind], |row| row.get(0))?.collect());
        self.noting_failure("read", bodies)
    }

    pub fn one(&mut self, kind: &str, id: &str) -> Option<String> {
        let query = "SELECT body FROM records WHERE kind = ?1 AND id = ?2";
        let body = self.database.query_row(query, [kind, id], |row| row.get(0)).optional();
        self.noting_failure("read", body)
    }

    pub fn note_unreadable_record(&mut self) {
        self.problem.get_or_insert_with(|| format!("Some entries of {} cannot be read.", self.path.display()));
    }

    fn noting_failure<T: Default>(&mut self, verb: &str, outcome: rusqlite::Result<T>) -> T {
        outcome.unwrap_or_else(|error| {
            let problem = format!("The history in {} cannot be {verb}: {error}.", self.path.display());
            tracing::warn!("{problem}");
            self.problem = Some(problem);
            T::default()
        })
    }
}

fn connect(path: &Path) -> Result<Connection, Unusable> {
    create_for_owner(path)?;
    let database = Connection::open(path)?;
    database.busy_timeout(LOCK_PATIENCE)?;
    let tables: u32 = database.query_row("SELECT count(*) FROM sqlite_schema", [], |row| row.get(0))?;
    match database.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 if tables == 0 => create(&database)?,
        VERSION => {}
        other => return Err(Unusable::Version(other)),
    }
    let finding: String = database.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if finding == "ok" { Ok(database) } else { Err(Unusable::Damaged(finding.replace('\n', " "))) }
}

fn create(database: &Connection) -> rusqlite::Result<()> {
    database.execute_batch(&format!("{SCHEMA} PRAGMA user_version = {VERSION}; COMMIT;"))
}

/// SQLite gives its journal the permissions of the file.
#[cfg(unix)]
fn create_for_owner(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path))?;
    let file = fs::File::options().create(true).append(true).mode(0o600).open(path)?;
    file.set_permissions(fs::Permissions::from_mode(0o600))
}

/// A folder in the user's profile is private.
#[cfg(not(unix))]
fn create_for_owner(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(kind: &'static str, at: u64, body: String) -> Record {
        Record { kind, id: at.to_string(), at: EpochMillis(at), body }
    }

    #[test]
    fn each_kind_keeps_its_newest_records_within_a_number_and_a_size() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new folder/history.sqlite");
        let small = (0..250).map(|at| record("small", at, at.to_string()));
        let large = (0..5).map(|at| record("large", at, at.to_string().repeat(3 << 20)));
        HistoryFile::open(&path).unwrap().write(&small.chain(large).collect::<Vec<_>>());

        let mut file = HistoryFile::open(&path).unwrap();
        assert_eq!(file.all("small"), (50..250).map(|at| at.to_string()).collect::<Vec<_>>());
        assert_eq!(file.all("large").iter().map(|body| &body[..1]).collect::<String>(), "34");
        assert!(fs::metadata(&path).unwrap().len() < MAX_BYTES_OF_A_KIND.into());
        assert_eq!(file.problem, None);
    }

    #[test]
    fn a_file_of_another_version_is_named_and_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.sqlite");
        Connection::open(&path).unwrap().execute_batch("PRAGMA user_version = 9").unwrap();
        let before = fs::read(&path).unwrap();

        let mut file = HistoryFile::open(&path).unwrap();
        file.write(&[record("run", 1, "kept in memory".into())]);
        assert_eq!(file.one("run", "1").unwrap(), "kept in memory");
        assert!(file.problem.unwrap().contains("history.sqlite cannot be used: it has version 9"));
        assert_eq!(fs::read(&path).unwrap(), before);
    }

    #[test]
    fn a_file_that_is_cut_short_is_kept_and_named() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.sqlite");
        HistoryFile::open(&path).unwrap().write(&[record("run", 1, "x".repeat(100_000))]);
        let cut = fs::read(&path).unwrap()[..50_000].to_vec();
        fs::write(&path, &cut).unwrap();

        let mut file = HistoryFile::open(&path).unwrap();
        assert_eq!(file.all("run"), [""; 0]);
        let aside = fs::read_dir(folder.path()).unwrap().map(|it| it.unwrap().path()).find(|it| *it != path).unwrap();
        assert!(file.problem.unwrap().contains(&*aside.to_string_lossy()));
        assert_eq!(fs::read(aside).unwrap(), cut);
    }
}
