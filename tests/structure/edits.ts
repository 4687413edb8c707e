// Edits of one small program, in the Java of release 8. Each gives text for some of its classes, before and after.

/** Text that the edit adds, or what stands there before and after it. */
type Text = string | [string, string];

export interface Edit {
  name: string;
  /** Members. `Subject` extends `Base`, which extends `lib.Far`, and implements `Face`. `Sub` extends `Subject`. */
  Subject?: Text;
  Base?: Text;
  Sub?: Text;
  Face?: Text;
  /** An unrelated class. */
  Other?: Text;
  /** An expression that an old `Subject` evaluates. `Run.SUB` is an old `Sub`. It must give the same each time. */
  shows: Text;
  /** Default: PROVEN. */
  verdict?: string;
  /** With a caveat the program may behave otherwise than a fresh start. */
  caveat?: { kind: string; says: string; shows: string };
  refusal?: string;
  /** The opposite edit is refused in a JVM that started with this one made. */
  cannotBeUndone?: boolean;
}

const same = (text: string): Text => [text, text];

export const FAITHFUL: Edit[] = [
  { name: "a private method", Subject: "private int twice(int n) { return 2 * n + seed; }", shows: "twice(4)" },
  {
    name: "a static method with wide parameters",
    Subject: "private static double mix(long a, double b, char c) { return a * b + c; }",
    shows: "mix(1L << 40, 0.5, 'a')",
  },
  { name: "a method of another class", Other: "static String hello() { return HIDDEN; }", shows: "Other.hello()" },
  {
    name: "recursive methods",
    Subject: `boolean even(int n) { if (n == 0) return true; return odd(n - 1); }
      boolean odd(int n) { return n != 0 && even(n - 1); }`,
    shows: `even(4) + " " + even(3)`,
  },
  {
    name: "generics and varargs",
    Subject: "private <T> T last(T first, int... rest) { return rest.length > 0 ? first : first; }",
    shows: `last("a", 1, 2).length() + last("b")`,
  },
  {
    name: "an instance and a static method that would collide",
    Subject: `String pick(int n) { return "own" + n; } static String pick(Subject s, int n) { return "static" + n; }`,
    shows: "pick(1) + pick(this, 2)",
  },
  {
    name: "a private method's parameters",
    Subject: ["private int scale(int n) { return n * seed; }", "private long scale(int n, long by) { return n * by; }"],
    shows: ["scale(2)", "scale(2, 5)"],
  },
  {
    name: "a private method made static",
    Subject: ["private int bump(int n) { return n + 1; }", "private static int bump(int n) { return n + 2; }"],
    shows: same("bump(2)"),
  },
  {
    name: "a renamed method",
    Subject: [`String before() { return "b"; }`, `String after() { return "a"; }`],
    shows: ["before()", "after()"],
  },
  {
    name: "a private method made visible",
    Other: [`private static String open() { return "open"; }`, `static String open() { return "open"; }`],
    shows: "Other.open()",
  },
  {
    name: "private fields and methods from a new method",
    Subject: [
      "private long tally; private static String note; private int old() { return 3; }",
      `private long tally; private static String note; private int old() { return 3; }
       private String use() { tally = 5; tally += old(); note = "n"; return note + tally++ + tally; }`,
    ],
    shows: "use()",
  },
  {
    name: "protected members of another package",
    Subject: "private String far() { reach = 4; return distant() + reach + FAR; }",
    shows: "far()",
  },
  {
    name: "a super call in a new method",
    Base: same(`String who() { return "base"; }`),
    Subject: [
      `String who() { return "subject"; }`,
      `String who() { return "subject"; } private String both() { return super.who() + who(); }`,
    ],
    shows: "both()",
  },
  {
    name: "synchronized methods",
    Subject: `private synchronized String held(boolean fail) {
        if (fail) throw new IllegalStateException("held " + Thread.holdsLock(this));
        return "" + Thread.holdsLock(this);
      }
      private static synchronized long heldStatic(long n) { for (int i = 0; i < 3; i++) n += i; return Thread.holdsLock(Subject.class) ? n : -n; }
      private String locks() { try { return held(false) + heldStatic(1) + held(heldStatic(0) < 0); } finally { seed += 0; } }
      private String released() { try { held(true); } catch (IllegalStateException e) { note2 = e.getMessage(); } return note2 + Thread.holdsLock(this); }
      private static String note2;`,
    shows: "locks() + released()",
    verdict: "PARTLY_PROVEN",
  },
  {
    name: "a method made synchronized",
    Subject: [
      "boolean locked() { return Thread.holdsLock(this); }",
      "synchronized boolean locked() { return Thread.holdsLock(this); }",
    ],
    shows: same("locked()"),
    cannotBeUndone: true,
  },
  {
    name: "a new method on null",
    Subject: `private int constant() { return 1; }
      private String onNull(Subject s) { try { return "" + s.constant(); } catch (NullPointerException e) { return "null"; } }`,
    shows: "onNull(this) + onNull(null)",
  },
  {
    name: "the class of a lookup",
    Subject: "private String here() { return java.lang.invoke.MethodHandles.lookup().lookupClass().getSimpleName(); }",
    shows: "here()",
  },
  {
    name: "a new virtual method with an override",
    Subject: `String sound() { return "subject"; }`,
    Sub: `String sound() { return "sub>" + super.sound(); }`,
    shows: "sound() + Run.SUB.sound()",
  },
  {
    name: "a new method that a subclass has already",
    Subject: `String shape() { return "subject"; }`,
    Sub: same(`String shape() { return "sub"; }`),
    shows: "shape() + Run.SUB.shape()",
  },
  {
    name: "an override, for a caller that has not changed",
    Base: same(`String title(long n, double d) { return "base" + n + d; }`),
    Subject: `String title(long n, double d) { return "subject>" + super.title(n + 1, d); }`,
    Other: same(
      "static String titles() { return Run.LIVE.title(1, 2) + new Base().title(3, 4) + Run.SUB.title(5, 6); }",
    ),
    shows: same("Other.titles()"),
  },
  {
    name: "an override between two that exist",
    Base: same(`String chain() { return "base"; }`),
    Subject: `String chain() { return "subject>" + super.chain(); }`,
    Sub: same(`String chain() { return "sub>" + super.chain(); }`),
    shows: same("Run.SUB.chain() + ((Base) this).chain()"),
  },
  {
    name: "an override beneath a class that calls super",
    Base: same(`String deep() { return "base"; }`),
    Subject: same("String viaSuper() { return super.deep(); }"),
    Sub: `String deep() { return "sub"; }`,
    shows: same("Run.SUB.viaSuper() + Run.SUB.deep() + deep()"),
  },
  {
    name: "an override that the inherited method calls again",
    Base: same(`String down(int n) { return n == 0 ? "." : "b" + down(n - 1); }`),
    Subject: `String down(int n) { return "s" + super.down(n); }`,
    shows: same("down(2)"),
  },
  {
    name: "an override with a narrower result",
    Base: same(`Object made() { return "base"; }`),
    Subject: `String made() { return "subject"; }`,
    shows: same("((Base) this).made()"),
  },
  {
    name: "a removed override",
    Base: same(`String plain() { return "base"; }`),
    Subject: [`String plain() { return "subject"; }`, ""],
    shows: same("((Base) this).plain()"),
  },
  {
    name: "a method pulled up",
    Base: `String pulled() { return "up"; }`,
    Subject: [`String pulled() { return "down"; }`, ""],
    shows: same("pulled()"),
  },
  {
    name: "default and static methods of an interface",
    Face: `default String greet() { return prefix() + "face"; } static String prefix() { return "hi "; }`,
    Sub: `public String greet() { return "sub " + super.greet(); }`,
    shows: "((Face) this).greet() + ((Face) Run.SUB).greet()",
  },
  {
    name: "an abstract method with its implementation",
    Face: "int size();",
    Subject: "public int size() { return seed; }",
    shows: "((Face) Run.SUB).size()",
  },
  {
    name: "an override of a default method",
    Face: same(`default String polite() { return "face"; }`),
    Subject: `public String polite() { return "very " + Face.super.polite(); }`,
    shows: same("((Face) this).polite()"),
  },
  { name: "a lambda", shows: "((IntSupplier) () -> seed + 1).getAsInt()" },
  {
    name: "a lambda before stored ones",
    Subject: [
      "static IntSupplier[] pair() { return new IntSupplier[] {() -> 1, () -> 2}; }",
      "static IntSupplier[] pair() { IntSupplier first = () -> 9; first.getAsInt(); return new IntSupplier[] {() -> 1, () -> 2}; }",
    ],
    Other: same("static final IntSupplier[] PAIR = Subject.pair();"),
    shows: same(`"" + Other.PAIR[0].getAsInt() + Other.PAIR[1].getAsInt() + Subject.pair()[1].getAsInt()`),
  },
  {
    name: "stored lambdas that change places",
    Subject: [
      'static Supplier<String> a, b; static boolean fill() { a = () -> "a"; b = () -> "b"; return true; }',
      'static Supplier<String> a, b; static boolean fill() { b = () -> "b"; a = () -> "a"; return true; }',
    ],
    Other: same(
      "static final boolean FILLED = Subject.fill(); static final Supplier<String> A = Subject.a, B = Subject.b;",
    ),
    shows: same("Other.A.get() + Other.B.get() + fill()"),
  },
  {
    name: "a stored lambda edited, behind a new one",
    Subject: [
      `static Supplier<String> kept() { return () -> "old"; }`,
      `static Supplier<String> kept() { Optional.of("x").map(s -> s + s); return () -> "new"; }`,
    ],
    Other: same("static final Supplier<String> KEPT = Subject.kept();"),
    shows: same("Other.KEPT.get() + kept().get()"),
  },
  {
    name: "nested lambdas that capture",
    Subject: `private Function<Integer, Supplier<String>> curried(long wide) { return n -> () -> n + ":" + wide + ":" + seed; }`,
    shows: "curried(8).apply(3).get()",
  },
  {
    name: "method references of every kind",
    Subject: [
      `private String older(String s) { return "o" + s; }`,
      `private String older(String s) { return "o" + s; } private String newer(String s) { return "n" + s; }
       String anyone() { return "any"; } static String fixed(String s) { return "f" + s; }
       private String refs() { return Optional.of("x").map(this::older).map(this::newer).map(Subject::fixed).get()
         + Optional.of(this).map(Subject::anyone).get(); }`,
    ],
    shows: "refs()",
  },
  {
    name: "a stream's lambda that comes to capture a local",
    Subject: [
      "int summed(int by) { return java.util.stream.IntStream.range(0, 4).map(n -> n * 2).sum(); }",
      "int summed(int by) { return java.util.stream.IntStream.range(0, 4).map(n -> n * by).sum(); }",
    ],
    shows: same("summed(5)"),
  },
  {
    name: "an anonymous class that uses private members",
    shows: `new Object() { public String toString() { seed += 0; return "anonymous" + seed; } }`,
  },
  {
    name: "an anonymous class before a stored one",
    Subject: [
      `static Object named() { return new Object() { public String toString() { return "kept"; } }; }`,
      `static Object named() { ("" + new Object() { public String toString() { return "put first"; } }).length();
         return new Object() { public String toString() { return "kept"; } }; }`,
    ],
    Other: same("static final Object NAMED = Subject.named();"),
    shows: same(`"" + Other.NAMED + named()`),
  },
  {
    name: "a local class",
    Subject: `private String local(int n) { class Local { private int more() { return n + seed; } }
        return new Local().more() + Local.class.getSimpleName(); }`,
    shows: "local(1)",
  },
  {
    name: "a nested class with a private constructor",
    Subject: `private static final class Cell { private final int n; private Cell(int n) { this.n = n; } }`,
    shows: "new Cell(seed > 0 ? seed : 0).n",
    verdict: "PARTLY_PROVEN",
  },
  {
    name: "a private method that a loaded inner class comes to use",
    Subject: [
      "class Inner { int get() { return seed; } } Inner inner() { return new Inner(); }",
      "class Inner { int get() { return seed + extra(); } } Inner inner() { return new Inner(); } private int extra() { return 30; }",
    ],
    shows: same("inner().get()"),
  },
  {
    name: "a switch on an enum with one more case",
    Subject: [
      "static int rank(Thread.State s) { int n = 0; switch (s) { case RUNNABLE: n = 1; } return n; }",
      "static int rank(Thread.State s) { int n = 0; switch (s) { case NEW: n = 5; break; case RUNNABLE: n = 1; } return n; }",
    ],
    shows: same(`rank(Thread.State.NEW) + " " + rank(Thread.State.RUNNABLE) + rank(Thread.State.BLOCKED)`),
  },
  {
    name: "instance fields of every type",
    Subject: `private boolean z; private byte y; private char c; private short s; private long j; private float f; private double d; private int[] r;
      private String fields() { String blank = "" + z + y + (int) c + s + j + f + d + r;
        z = true; y--; c = 'c'; s += 300; j = 1L << 40; f = 1.5f; d = -0.0; r = new int[2]; r[1]++;
        String full = "" + z + y + c + s + j + f + d + r[1];
        z = false; y = 0; c = 0; s = 0; j = 0; f = 0; d = 0; r = null; return blank + full; }`,
    shows: "fields()",
  },
  {
    name: "a field of each object, set from another class",
    Base: "String tag;",
    Other: `static String tags() { Run.LIVE.tag = "live"; Run.SUB.tag = "sub"; return Run.LIVE.tag + Run.SUB.tag + new Base().tag; }`,
    shows: "Other.tags()",
  },
  {
    name: "fields in another order",
    Subject: ["int left; long right;", "long right; int left;"],
    shows: ["left + right", "right - left"],
  },
  {
    name: "static fields with initialisers",
    Subject: `private static final List<String> NAMES = Arrays.asList("a", Other.HIDDEN); static final int LIMIT = 12;
      static long big = NAMES.size() > 1 ? 1L << 40 : 0;`,
    shows: `NAMES + " " + LIMIT + big`,
  },
  {
    name: "a static field filled by a block, among old ones",
    Other: [
      `static final List<String> LOG = new ArrayList<>(); static { LOG.add("once"); }`,
      `static final List<String> LOG = new ArrayList<>();
       static final Map<Integer, Integer> SQUARES = new TreeMap<>();
       static { for (int i = 0; i < 3; i++) SQUARES.put(i, i * i); }
       static { LOG.add("once"); }`,
    ],
    shows: ["Other.LOG", `"" + Other.LOG + Other.SQUARES`],
  },
  {
    name: "a static field that holds a lambda, in a class with no initialiser",
    Sub: "static final IntUnaryOperator TRIPLE = n -> 3 * n;",
    shows: "Sub.TRIPLE.applyAsInt(5)",
  },
  {
    name: "a constant of an interface",
    Face: `List<String> KINDS = Collections.singletonList("kind");`,
    shows: "KINDS",
  },
];

export const WITH_CAVEAT: Edit[] = [
  {
    name: "a field with an initialiser",
    Subject: `private final String label = String.valueOf("set");`,
    shows: "label + new Subject().label",
    caveat: { kind: "EXISTING_INSTANCES", says: "Objects that exist already", shows: "nullset" },
  },
  {
    name: "a constructor",
    Other: [
      "final int n; Other() { n = 1; }",
      "final int n; Other() { n = 1; } Other(long a) { n = (int) a; } Other(String s) { this(s.isEmpty() ? 0 : s.length()); } Other(char c) { this(); }",
    ],
    shows: `new Other(5L).n + "" + new Other("abc").n + new Other('c').n + Optional.of("ab").map(Other::new).get().n`,
    caveat: { kind: "EXISTING_INSTANCES", says: "constructor", shows: "5312" },
  },
  {
    name: "a stored lambda that comes to capture a local",
    Subject: [
      `static Supplier<String> make(int n) { return () -> "none"; }`,
      `static Supplier<String> make(int n) { return () -> "has" + n; }`,
    ],
    Other: same("static final Supplier<String> STORED = Subject.make(1);"),
    shows: same("Other.STORED.get() + make(2).get()"),
    caveat: { kind: "EXISTING_INSTANCES", says: "keep their old code", shows: "nonehas2" },
  },
  {
    name: "a stored anonymous class that comes to capture a local",
    Subject: [
      `static Object make(int n) { return new Object() { public String toString() { return "none"; } }; }`,
      `static Object make(int n) { return new Object() { public String toString() { return "has" + n; } }; }`,
    ],
    Other: same("static final Object STORED = Subject.make(1);"),
    shows: same(`"" + Other.STORED + make(2)`),
    caveat: { kind: "EXISTING_INSTANCES", says: "keep their old code", shows: "nonehas2" },
  },
  {
    name: "a stored reference to a method whose signature changes",
    Subject: [
      `static Function<String, String> ref() { return Subject::shout; } private static String shout(String s) { return "old"; }`,
      `static Function<String, String> ref() { return Subject::shout; } private static String shout(Object s) { return "new"; }`,
    ],
    Other: same("static final Function<String, String> REF = Subject.ref();"),
    shows: same(`Other.REF.apply("") + ref().apply("")`),
    caveat: { kind: "EXISTING_INSTANCES", says: "Subject::shout", shows: "oldnew" },
  },
  {
    name: "a field's type",
    Subject: ["int visits;", "long visits;"],
    shows: same("++visits"),
    caveat: { kind: "EXISTING_INSTANCES", says: "does not take over its value", shows: "1" },
  },
  {
    name: "a new static field beside a changed one",
    Other: [`static String one = "old".trim();`, `static String one = "new".trim(); static String two = "two".trim();`],
    shows: ["Other.one", "Other.one + Other.two"],
    caveat: { kind: "STATIC_INITIALIZER", says: "does not run it again", shows: "oldtwo" },
  },
  {
    name: "a removed initialiser",
    Sub: ["static int start = 5;", "static int start;"],
    shows: same("Sub.start"),
    caveat: { kind: "STATIC_INITIALIZER", says: "was removed", shows: "5" },
  },
  {
    name: "a getter",
    Subject: "public int getSeed() { return seed; }",
    shows: "getSeed()",
    caveat: { kind: "REFLECTION", says: "method getSeed()", shows: "7" },
  },
  {
    name: "a field of a class that is cloned",
    Other: [
      "static class Sheep implements Cloneable { Sheep twin() throws Exception { return (Sheep) clone(); } }",
      "static class Sheep implements Cloneable { int age; Sheep twin() throws Exception { age = 3; return (Sheep) clone(); } }",
    ],
    shows: ["new Other.Sheep().twin() != null", "new Other.Sheep().twin().age"],
    caveat: { kind: "REFLECTION", says: "clone() does not copy it", shows: "0" },
  },
];

const refused = (refusal: string, edit: Partial<Edit>): Edit => ({
  name: refusal,
  refusal,
  shows: same("seed"),
  ...edit,
});

export const REFUSED: Edit[] = [
  refused("method toString() was added, and cannot be dispatched for every caller", {
    Subject: `public String toString() { return "s"; }`,
  }),
  refused("method distant() was added, and cannot be dispatched for every caller", {
    Base: same("protected synchronized String distant() { return null; }"),
    Subject: "protected String distant() { return null; }",
  }),
  refused("enum constant BLUE was added", {
    Other: ["enum Colour { RED }", "enum Colour { RED, BLUE }"],
    shows: same("Other.Colour.RED"),
  }),
  refused("its superclass changed from java.lang.Object to java.lang.Exception", {
    Other: ["static class Leaf {}", "static class Leaf extends Exception {}"],
    shows: same("new Other.Leaf() != null"),
  }),
  refused("its interfaces changed from [] to [java.lang.Cloneable]", {
    Other: ["static class Leaf {}", "static class Leaf implements Cloneable {}"],
    shows: same("new Other.Leaf() != null"),
  }),
  refused("field int level was added, and hides that of", { Base: same("int level;"), Subject: "int level;" }),
  refused("the modifiers of field int flag changed: volatile", { Subject: ["int flag;", "volatile int flag;"] }),
  refused("the modifiers of method work() changed: synchronized", {
    Subject: ["synchronized void work() {}", "void work() {}"],
  }),
  refused("constructor Sub(int) was added", { Sub: ["Sub() {}", "Sub() {} Sub(int n) {}"] }),
  refused("abstract method run(int) was added, and a lambda in this JVM lacks it", {
    Other: [
      "interface Job { int run(); } static final Job JOB = () -> 1;",
      "interface Job { int run(int n); } static final Job JOB = n -> n;",
    ],
  }),
];

/** The files of the program in a package. Each edit is either made or not. */
export function program(name: string, edits: [Edit, boolean][]): Record<string, string> {
  const texts = (part: "Subject" | "Base" | "Sub" | "Face" | "Other" | "shows") =>
    edits.map(([{ [part]: text = "" }, made]) => (typeof text === "string" ? ["", text] : text)[Number(made)]!);
  const members = (part: Parameters<typeof texts>[0]) => texts(part).join("\n");
  const shown = texts("shows").map((expression) => (expression ? `out.add(${expression});` : ""));
  const classes = {
    Face: `interface Face {\n${members("Face")}\n}`,
    Base: `class Base extends lib.Far {\n${members("Base")}\n}`,
    Subject: `class Subject extends Base implements Face {
      private int seed = 7;
      ${members("Subject")}
      void report(List<Object> out) throws Exception {\n${shown.join("\n")}\n}\n}`,
    Sub: `class Sub extends Subject {\n${members("Sub")}\n}`,
    Other: `class Other { static final String HIDDEN = "hidden".trim();\n${members("Other")}\n}`,
    Run: `public class Run {
      static final Subject LIVE = new Subject(), SUB = new Sub();
      public static String run() throws Exception {
        List<Object> out = new ArrayList<>(Other.HIDDEN.length());
        LIVE.report(out);
        return out.toString();
      }
    }`,
  };
  const heading = `package ${name}; import java.util.*; import java.util.function.*;\n`;
  return Object.fromEntries(
    Object.entries(classes).map(([file, text]) => [`src/${name}/${file}.java`, heading + text]),
  );
}
