//! Finding what to call.

use crate::{
    command::Output,
    finding::{ArgsTemplate, UrlMatches},
};

#[doc(hidden)]
#[macro_export]
macro_rules! finding_commands {
    ($($gathered:tt)*) => {
        $crate::gather! { $($gathered)*
            /// Finds the Spring MVC, WebFlux or JAX-RS methods that serve a URL. Sends no request, and needs no JVM.
            search_http_url($crate::finding::UrlQuery) -> $crate::finding::UrlMatches [Everyone, Reads, UnderData];

            /// Builds a blank argsJson for a method, from the sources.
            generate_method_args_template($crate::finding::TemplateInput) -> $crate::finding::ArgsTemplate
                [Everyone, Reads, Inline];
        }
    };
}

impl Output for ArgsTemplate {}
impl Output for UrlMatches {}
