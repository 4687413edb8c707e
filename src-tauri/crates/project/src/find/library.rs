//! What is known, without their class files, of the JDK's types and of the web frameworks'.

use serde_json::{Value, json};

const PACKAGES: [(&str, &str); 9] = [
    (
        "java.lang",
        "Object String CharSequence Boolean Character Byte Short Integer Long Float Double Number Class Iterable \
         Runnable Comparable Enum Void StringBuilder Throwable Exception RuntimeException Thread",
    ),
    (
        "java.util",
        "List ArrayList LinkedList Set HashSet LinkedHashSet SortedSet NavigableSet TreeSet EnumSet Collection Queue \
         Deque ArrayDeque Map HashMap LinkedHashMap SortedMap NavigableMap TreeMap EnumMap Properties Optional UUID \
         Locale Currency Date Comparator",
    ),
    (
        "java.util.function",
        "Function BiFunction UnaryOperator BinaryOperator Supplier Consumer BiConsumer Predicate BiPredicate",
    ),
    ("java.util.concurrent", "Callable ConcurrentMap ConcurrentHashMap"),
    ("java.math", "BigDecimal BigInteger"),
    (
        "java.time",
        "Instant LocalDate LocalTime LocalDateTime OffsetDateTime OffsetTime ZonedDateTime Duration Period Year \
         YearMonth ZoneId ZoneOffset DayOfWeek Month",
    ),
    ("java.net", "URI URL"),
    ("java.io", "File"),
    ("java.nio.file", "Path"),
];

/// The qualified name of a type in `java.lang` or in one of these packages.
pub(super) fn find<'a>(imported: impl Iterator<Item = &'a str>, name: &str) -> Option<String> {
    let has = |package: &&str| PACKAGES.iter().any(|it| it.0 == *package && it.1.split(' ').any(|it| it == name));
    imported.chain(["java.lang"]).find(has).map(|package| format!("{package}.{name}"))
}

/// A valid value of a type that is written as one number or text.
pub(super) fn blank_scalar(name: &str) -> Option<Value> {
    let simple = if name.starts_with("java.") { name.rsplit('.').next()? } else { name };
    Some(match simple {
        "String" | "CharSequence" => json!(""),
        "boolean" | "Boolean" => json!(false),
        "char" | "Character" => json!("a"),
        "byte" | "short" | "int" | "long" | "float" | "double" | "Byte" | "Short" | "Integer" | "Long" | "Float"
        | "Double" | "Number" | "BigDecimal" | "BigInteger" => json!(0),
        "UUID" => json!("00000000-0000-0000-0000-000000000000"),
        "URI" | "URL" => json!("https://example.invalid/"),
        "Locale" => json!("en-US"),
        "Currency" => json!("USD"),
        "LocalDate" | "Date" => json!("2000-01-01"),
        "LocalTime" | "Time" => json!("00:00:00"),
        "OffsetTime" => json!("00:00:00Z"),
        "LocalDateTime" | "Timestamp" => json!("2000-01-01T00:00:00"),
        "Instant" | "OffsetDateTime" | "ZonedDateTime" => json!("2000-01-01T00:00:00Z"),
        "Duration" => json!("PT0S"),
        "Period" => json!("P0D"),
        "Year" => json!("2000"),
        "YearMonth" => json!("2000-01"),
        "ZoneId" | "ZoneOffset" => json!("Z"),
        _ => return None,
    })
}

pub(super) fn first_constant(name: &str) -> Option<&'static str> {
    match name {
        "java.time.DayOfWeek" => Some("MONDAY"),
        "java.time.Month" => Some("JANUARY"),
        "java.util.concurrent.TimeUnit" => Some("SECONDS"),
        "java.math.RoundingMode" => Some("HALF_UP"),
        _ => None,
    }
}

pub(super) fn is_collection(name: &str) -> bool {
    let endings = ["List", "Set", "Collection", "Queue", "Deque", "Iterable", "Vector"];
    name.starts_with("java.") && !name.ends_with("ResultSet") && endings.iter().any(|it| name.ends_with(it))
}

pub(super) fn is_map(name: &str) -> bool {
    name.starts_with("java.util.") && name.ends_with("Map")
}

/// A lambda that does nothing, for a functional interface.
pub(super) fn blank_lambda(name: &str) -> Option<String> {
    let simple = match name {
        "java.lang.Runnable" => return Some("() -> {}".into()),
        "java.util.concurrent.Callable" => "Supplier",
        "java.util.Comparator" => "ToIntBiFunction",
        _ => name.strip_prefix("java.util.function.")?,
    };
    let starts_with = |starts: &[&str]| starts.iter().any(|start| simple.starts_with(start));
    let parameters = match simple {
        _ if simple.ends_with("Supplier") => "()",
        _ if simple.contains("Bi") || simple.starts_with("Obj") => "(a, b)",
        _ => "a",
    };
    let body = match simple {
        _ if simple.ends_with("Consumer") => "{}",
        _ if simple.ends_with("Operator") => "a",
        _ if simple.ends_with("Predicate") || simple == "BooleanSupplier" => "true",
        _ if simple.contains("To") || simple.ends_with("Supplier") && starts_with(&["Int", "Long", "Double"]) => "0",
        _ => "null",
    };
    Some(format!("{parameters} -> {body}"))
}
