//! Two lists of lines, side by side.

use std::time::{Duration, Instant};

use hotproof_api::compare::{Compared, Row};
use serde::de::IgnoredAny;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline, group_diff_ops};

use crate::work;

const CONTEXT: usize = 2;
const MAX_ROWS: usize = 60;
const MAX_LINE_CHARS: usize = 600;
const MAX_INDENT: usize = 20;
/// After this the rest is paired coarsely.
const DIFF_TIME: Duration = Duration::from_millis(250);

pub fn compare(before: &[String], after: &[String]) -> Compared {
    let ops = capture_diff_slices_deadline(Algorithm::Myers, before, after, Some(Instant::now() + DIFF_TIME));
    let (mut rows, mut omitted, mut next) = (Vec::new(), 0, 0);
    for op in group_diff_ops(ops, CONTEXT).into_iter().flatten() {
        let (old, new) = (&before[op.old_range()], &after[op.new_range()]);
        let mut skipped = op.old_range().start.saturating_sub(next);
        next = next.max(op.old_range().end);
        for index in 0..old.len().max(new.len()) {
            if rows.len() < MAX_ROWS {
                rows.push(row(old.get(index), new.get(index), std::mem::take(&mut skipped)));
            } else if !matches!(op, DiffOp::Equal { .. }) {
                omitted += 1;
            }
        }
    }
    Compared { same: before == after, rows, omitted }
}

/// Long lines are cut to the stretch in which they first differ.
fn row(before: Option<&String>, after: Option<&String>, skipped: usize) -> Row {
    let first_difference = before.zip(after).filter(|(before, after)| before != after);
    let shared = first_difference.map_or(0, |(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count());
    let is_long = [before, after].into_iter().flatten().any(|line| line.chars().nth(MAX_LINE_CHARS).is_some());
    let start = if is_long { shared.saturating_sub(MAX_LINE_CHARS / 4) } else { 0 };
    let cut = |line: &String| {
        let mut rest = line.chars().skip(start);
        let shown: String = rest.by_ref().take(MAX_LINE_CHARS).collect();
        format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
    };
    Row { before: before.map(cut), after: after.map(cut), skipped: work::count(skipped) }
}

/// JSON gets a line for each value. No number is parsed, so `1.50` stays different from `1.5`.
pub fn lines(text: &str) -> Vec<String> {
    if !text.starts_with(['{', '[']) || serde_json::from_str::<IgnoredAny>(text).is_err() {
        return text.split('\n').map(str::to_owned).collect();
    }
    let (mut lines, mut line) = (Vec::new(), String::new());
    let mut end_line = |line: &mut String, depth: usize| {
        if !line.is_empty() {
            lines.push("  ".repeat(depth.min(MAX_INDENT)) + &std::mem::take(line));
        }
    };
    let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
    for character in text.chars() {
        match character {
            _ if in_string => {
                line.push(character);
                (in_string, is_escaped) = (is_escaped || character != '"', !is_escaped && character == '\\');
            }
            '{' | '[' => {
                line.push(character);
                end_line(&mut line, depth);
                depth += 1;
            }
            '}' | ']' => {
                end_line(&mut line, depth);
                depth -= 1;
                line.push(character);
            }
            // Without it, a value that is added at the end leaves the line before it as it was.
            ',' => end_line(&mut line, depth),
            ':' => line.push_str(": "),
            _ if character.is_whitespace() => {}
            _ => {
                line.push(character);
                in_string = character == '"';
            }
        }
    }
    end_line(&mut line, depth);
    lines
}

#[cfg(test)]
mod tests {
    use hotproof_fuzz::{Fuzz, MIB};

    use super::*;

    fn numbered(numbers: impl Iterator<Item = u32>) -> Vec<String> {
        numbers.map(|number| number.to_string()).collect()
    }

    #[test]
    fn json_gets_a_line_for_each_value_and_other_text_stays() {
        let json = lines(r#"{"a": [1.50, "x\",{\\"], "b":null}"#);
        assert_eq!(json, ["{", r#"  "a": ["#, "    1.50", r#"    "x\",{\\""#, "  ]", r#"  "b": null"#, "}"]);
        assert_eq!(lines("[a, b]\n"), ["[a, b]", ""]);
    }

    #[test]
    fn equal_lines_far_from_a_difference_are_counted_and_left_out() {
        let compared = compare(&numbered(0..20), &numbered((0..20).filter(|number| *number != 10)));
        let shown: Vec<_> = compared.rows.iter().map(|row| (row.skipped, row.after.as_deref())).collect();
        assert_eq!(shown, [(8, Some("8")), (0, Some("9")), (0, None), (0, Some("11")), (0, Some("12"))]);
        let same = compare(&numbered(0..20), &numbered(0..20));
        assert!(same.same && same.rows.is_empty());
    }

    #[test]
    fn what_does_not_fit_is_counted_and_a_long_line_keeps_its_difference() {
        let many = compare(&[], &numbered(0..100));
        assert_eq!((many.rows.len(), many.omitted), (MAX_ROWS, 40));
        let long = |middle: &str| [format!("{0}{middle}{0}", "é".repeat(5000))];
        let row = &compare(&long("old"), &long("new")).rows[0];
        assert!(row.before.as_ref().is_some_and(|line| line.contains("old") && line.chars().count() < 700));
        assert!(row.after.as_ref().is_some_and(|line| line.starts_with('…') && line.contains("new")));
    }

    #[test]
    fn fuzz_the_layout_of_json() {
        let seeds = [r#"{"a": [1.50, "x\",{\\"], "é":null}"#, "[[{}], [[], true]]"];
        Fuzz { name: "rows", rounds: 3_000, memory: 8 * MIB }.text(&seeds, |text| lines(text).len() > 2);
    }
}
