//! Fast probes, and the consent that they need.

use hotproof_api::debug::Probed;

use super::{Prose, text::Text};

impl Prose for Probed {
    fn write(&self, text: &mut Text) {
        if let Some(briefing) = &self.consent_required {
            text.line(format!("[CONSENT REQUIRED] {briefing}"));
            text.end_with(
                "Nothing was changed. Ask the user, and if they agree repeat the call with userApproved=true.",
            );
        }
        if let Some(breakpoint) = &self.breakpoint {
            breakpoint.write(text);
        }
        if !self.restored.is_empty() {
            text.line(format!("Restored {}.", self.restored.join(", ")));
        }
    }
}
