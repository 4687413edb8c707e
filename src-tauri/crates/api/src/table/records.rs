//! Reading logs and SQL.

use serde::Serialize;

use crate::{capture::Page, command::Output};

#[doc(hidden)]
#[macro_export]
macro_rules! records_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Returns the application's newest matching log records, oldest first.
            read_target_application_logs($crate::capture::LogFilter) -> $crate::capture::Page<$crate::capture::LogRecord>
                [Everyone, Reads, RecordsUnderData];

            /// Returns the application's newest matching SQL statements with their values, oldest first.
            get_last_sql_statements($crate::capture::RecordFilter) -> $crate::capture::Page<$crate::capture::SqlRecord>
                [Everyone, Reads, RecordsUnderData];
        }
    };
}

impl<T: Serialize> Output for Page<T> {}
