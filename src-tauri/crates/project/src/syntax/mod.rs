//! As much of Java's syntax as it takes to tell which files an edit can affect, and what a file declares. It accepts
//! any text, since a file that is half typed must still be listed; javac alone judges what is valid.

pub(crate) mod declarations;
mod outline;
mod reading;
mod routes;
mod tokens;

pub(crate) use outline::{Name, Outline, name, package_of};

#[cfg(test)]
mod tests {
    use hotproof_fuzz::{Fuzz, MIB};

    use super::{declarations::Declarations, *};

    const ROUTES: &str = r#"package a; import static b.C.*;
        /** Routes. \u0041 */ @Bean(name = {"a" + B, 'c'}) record R<T extends A.B<? super T>[]>(int... n) {
            enum E { X { }, Y; static final String S = """
                text""", T[] = null; }
            RouterFunction<?> all() { return route().path("/a", it -> it.GET("/b", accept(J).and(path("/c")), R::f)); }
            public static void main(String[] args) { new Thread() { }; }
        }"#;

    #[test]
    fn fuzz_outlines_and_declarations() {
        let shop =
            |file| std::fs::read_to_string(format!("../../../sandbox/shop/src/main/java/dev/hotproof/shop/{file}"));
        let seeds = [shop("catalog/CatalogController.java").unwrap(), ROUTES.into()];
        Fuzz { name: "outline", rounds: 2_000, memory: 4 * MIB }
            .text(&seeds, |text| !package_of(text).is_empty() & !Outline::of(text, "R").top_level.is_empty());
        Fuzz { name: "declarations", rounds: 500, memory: 16 * MIB }
            .text(&seeds, |text| !Declarations::of(text).types.is_empty());
    }
}
