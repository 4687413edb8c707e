//! Finding what to call.

#[doc(hidden)]
#[macro_export]
macro_rules! finding_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*

        }
    };
}
