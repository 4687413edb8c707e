//! The window's editor and debugger panels.

#[doc(hidden)]
#[macro_export]
macro_rules! workbench_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*

        }
    };
}
