//! Reading logs and SQL.

use serde::Serialize;

use crate::{
    capture::{Page, SqlPage},
    command::Output,
};

#[doc(hidden)]
#[macro_export]
macro_rules! records_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Returns the application's newest matching log records, oldest first.
            read_target_application_logs($crate::capture::LogFilter) -> $crate::capture::Page<$crate::capture::LogRecord>
                [Everyone, Reads, RecordsUnderData];

            /// Returns the application's newest matching SQL statements with their values, oldest first, and likely N+1s.
            get_last_sql_statements($crate::capture::RecordFilter) -> $crate::capture::SqlPage
                [Everyone, Reads, RecordsUnderData];
        }
    };
}

impl<T: Serialize> Output for Page<T> {}
impl Output for SqlPage {}
