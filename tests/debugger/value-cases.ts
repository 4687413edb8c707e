// Java expressions for values.test.ts, and the program that makes their values and says what Java sees in them.

const lists = ["ArrayList", "LinkedList", "Vector", "CopyOnWriteArrayList"];
const sets = ["HashSet", "LinkedHashSet", "TreeSet", "CopyOnWriteArraySet", "ConcurrentSkipListSet"];
const queues = [
  "ArrayDeque",
  "PriorityQueue",
  "ConcurrentLinkedQueue",
  "ConcurrentLinkedDeque",
  "LinkedBlockingQueue",
  "LinkedBlockingDeque",
  "LinkedTransferQueue",
  "PriorityBlockingQueue",
];
const maps = [
  "HashMap",
  "LinkedHashMap",
  "TreeMap",
  "Hashtable",
  "IdentityHashMap",
  "WeakHashMap",
  "ConcurrentHashMap",
  "ConcurrentSkipListMap",
];
const withViews = (map: string) => ["", ".keySet()", ".values()", ".entrySet()"].map((view) => map + view);

/** Collections and maps, whose pages must be what their iterators give. */
export function collections(version: number): string[] {
  const everywhere = [
    ...[...lists, ...sets, ...queues].flatMap((type) => [`new ${type}<>()`, `fill(new ${type}<>(), 23)`]),
    ...maps.flatMap((type) => [`new ${type}<>()`, ...withViews(`put(new ${type}<>(), 23)`)]),
    ...lists.map((type) => `fill(new ${type}<>(), 23).subList(2, 20).subList(3, 15)`),
    ...[...queues.map((type) => `${type}<>()`), "ArrayBlockingQueue<>(16)"].map((queue) => `churn(new ${queue})`),
    ...["ArrayDeque", "ConcurrentLinkedDeque", "LinkedBlockingDeque"].map((type) => `push(new ${type}<>())`),
    ...["HashMap", "LinkedHashMap", "IdentityHashMap", "WeakHashMap"].map((type) => `nulls(new ${type}<>())`),
    ...["HashMap", "ConcurrentHashMap", "Hashtable"].map((type) => `collide(new ${type}<>())`),
    ...["unmodifiable", "synchronized"].flatMap((wrap) => [
      `Collections.${wrap}List(fill(new LinkedList<>(), 9))`,
      `Collections.${wrap}NavigableSet(fill(new TreeSet<>(), 9))`,
      ...withViews(`Collections.${wrap}Map(put(new HashMap<>(), 9))`),
    ]),
    "Collections.checkedList(fill(new ArrayList<>(), 9), Object.class)",
    "Collections.checkedQueue(fill(new LinkedList<>(), 9), Object.class)",
    ...withViews("Collections.checkedMap(put(new TreeMap<>(), 9), Object.class, Object.class)"),
    ...["emptyList()", "emptySet()", "emptyMap()", "emptyNavigableMap()", "singleton(1)", "singletonList(null)"]
      .concat('singletonMap("k", 1)', 'nCopies(12, "x")', "asLifoQueue(push(new ArrayDeque<>()))")
      .map((call) => `Collections.${call}`),
    "fill(Collections.newSetFromMap(new IdentityHashMap<>()), 12)",
    "fill(ConcurrentHashMap.newKeySet(), 23)",
    "fill(new Stack<>(), 3)",
    'Arrays.asList(1, null, "a")',
    "Arrays.asList(1, 2, 3, 4).subList(1, 3)",
    "new LinkedList<>(Arrays.asList(null, 1, null))",
    "new SynchronousQueue<>()",
    "new DelayQueue<>()",
    ...withViews("put(new Properties(), 23)"),
    ...withViews("days()"),
    "EnumSet.of(DayOfWeek.MONDAY, DayOfWeek.SUNDAY)",
    "EnumSet.range(Character.UnicodeScript.values()[60], Character.UnicodeScript.values()[70])",
    "fill(new ArrayList<Object>() { int size = 1; Object elementData; }, 12)",
    "put(new LinkedHashMap<Object, Object>(4, 1, true) { Object head; }, 12)",
    "resizing()",
  ];
  const since11 = [
    ...["", "1", "1, 2", "1, 2, 3, 4, 5, 6, 7, 8, 9"].flatMap((items) => [`List.of(${items})`, `Set.of(${items})`]),
    "List.of(1, 2, 3, 4).subList(1, 3)",
    "Map.of()",
    'Map.of("k", 1)',
    ...withViews("Map.copyOf(put(new HashMap<>(), 23))"),
  ];
  return version >= 11 ? [...everywhere, ...since11] : everywhere;
}

/** Objects whose preview must be what their `toString` gives. */
export const TEXTS = [
  ...["12.50", "-0.005", "1E+3", "1E-9", "-123456789012345678901234567890.123"].map((n) => `new BigDecimal("${n}")`),
  ...["ZERO", "TEN.pow(40)", "valueOf(-7).pow(99)"].map((number) => `BigInteger.${number}`),
  ...["EPOCH", "MIN", "MAX", "ofEpochMilli(-1)", "ofEpochSecond(1709164800, 120000)"].map((at) => `Instant.${at}`),
  ...["ZERO", "ofMillis(-1)", "ofMillis(-60500)", "ofHours(49)", "ofSeconds(3725, 10)"].map((d) => `Duration.${d}`),
  "Period.ZERO",
  "Period.of(1, 0, -3)",
  "Year.of(-5)",
  "YearMonth.of(987, 3)",
  "MonthDay.of(2, 29)",
  "LocalDate.of(2024, 2, 29)",
  "LocalDate.MIN",
  "LocalDateTime.MAX",
  "LocalTime.NOON",
  "LocalTime.of(1, 2, 3)",
  'OffsetTime.parse("10:15:00.001-03:30")',
  'OffsetDateTime.parse("2024-03-01T10:15:30+01:00")',
  'ZonedDateTime.parse("2024-07-01T10:15+02:00[Europe/Paris]")',
  'ZonedDateTime.parse("2024-07-01T10:15Z")',
  'ZoneId.of("Asia/Tokyo")',
  "new UUID(-2, 5)",
  'new java.io.File("a/b.txt")',
  'java.net.URI.create("app://books/a?b#c")',
  'java.net.URI.create("app://books/a/b").resolve("../c?d#e")',
  "Optional.empty()",
  "Optional.of(3)",
  "OptionalInt.of(0)",
  "OptionalLong.empty()",
  "OptionalDouble.of(1.5)",
  ...["Integer(4)", "Long(-4)", "Boolean(true)", "Reference<>(7)"].map((atomic) => `new Atomic${atomic}`),
  "new LongAdder()",
];

/** Each expression with how it prints, where every id is written as N. */
export const PRINTS: Record<string, string> = {
  null: "null",
  "3e-7": "3.0E-7",
  "Double.NaN": "NaN",
  "0.1f": "0.1",
  "9007199254740993L": "9007199254740993",
  "'\\''": "'\\''",
  '"a\\"\\\\\\n\\0"': '"a\\"\\\\\\n\\u0000"',
  '"é😀\\ud800"': '"é😀\\ud800"',
  "TimeUnit.DAYS": "DAYS",
  'new StringBuilder("é€").append(1)': 'Object#N (java.lang.StringBuilder) "é€1"',
  "new Date(86400001L)": "Object#N (java.util.Date) 1970-01-02T00:00:00.001Z",
  "String[].class": "Object#N (java.lang.Class) java.lang.String[]",
  "int.class": "Object#N (java.lang.Class) int",
  'new Thread("idle")': 'Object#N (java.lang.Thread) "idle"',
  'new IllegalStateException("no")': 'Object#N (java.lang.IllegalStateException) "no"',
  "new Object()": "Object#N (java.lang.Object)",
  "new int[][] { { 1, 2 }, null }": "Array#N (int[2][]) [Array#N (int[2]) [1, 2], null]",
  'Arrays.asList(1, "a")': 'Object#N (java.util.Arrays$ArrayList) size=2 [1, "a"]',
  "put(new TreeMap<>(), 2)": 'Object#N (java.util.TreeMap) size=2 {"k0"=0, "k1"=1}',
  "new HashMap<>()": "Object#N (java.util.HashMap) size=0 {}",
  "new Link(new Link(null))": "Object#N (app.Link) {next=Object#N (Link) {next=null}}",
  "Link.ring()": "Object#N (app.Link) {next=Object#N (Link) {next=Object#N (Link)}}",
  "selfHolding()": "Object#N (java.util.ArrayList) size=1 [Object#N (ArrayList)]",
  "selfReferring()": "Object#N (java.util.concurrent.atomic.AtomicReference) Object#N (AtomicReference)",
};

const POINT_CLASS = "class Point { int x; String label; Point(int x, String text) { this.x = x; label = text; } }";
const array = (expressions: string[]) => `{\n${expressions.join(",\n")}\n}`;

export const program = (version: number) => `
import java.math.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

class Link {
  static int printed;
  Link next;
  Link(Link next) { this.next = next; }
  static Link ring() { Link last = new Link(null); return last.next = new Link(last); }
  public String toString() { printed++; throw new IllegalStateException(); }
}
class Base { int id = 1; String kind = "base"; }
class Derived extends Base { static int made = 5; int id = 2; }
${version >= 17 ? "record Point(int x, String label) {}" : POINT_CLASS}

class Values {
  static final List<Object> KEPT = new ArrayList<>();
  static Object stray;

  static String collections() throws Exception {
    Object[] all = ${array(collections(version))};
    StringJoiner seen = new StringJoiner(";");
    for (Object each : all) {
      StringJoiner items = new StringJoiner(",");
      Collection<?> held = each instanceof Map ? ((Map<?, ?>) each).entrySet() : (Collection<?>) each;
      for (Object item : held) items.add(print(item));
      seen.add(items.toString());
    }
    return seen.toString(); // @collections
  }
  static String texts() {
    Object[] all = ${array(TEXTS)};
    StringJoiner seen = new StringJoiner(";");
    for (Object each : all) seen.add(each.toString());
    return seen.toString(); // @texts
  }
  static int prints() {
    Object[] all = ${array(Object.keys(PRINTS))};
    Object derived = new Derived(), type = Derived.class, primitive = int.class, point = new Point(1, "a");
    Object price = new BigDecimal("12.50"), lines = "a\\nb";
    Object unknown = Collections.unmodifiableSet(new TreeSet<>(Arrays.asList(1, 2)).headSet(2));
    stray = new Object();
    return Link.printed; // @prints
  }
  static void large() {
    Map<Integer, Integer> million = new HashMap<>();
    for (int i = 0; i < 1000000; i++) million.put(i, -i);
    List<Integer> keys = new ArrayList<>(million.keySet());
    Collections.sort(keys);
    Queue<Object> uncounted = fill(new ConcurrentLinkedQueue<>(), 300);
    char[] letters = new char[5000000];
    Arrays.fill(letters, 'x');
    String huge = new String(letters) + "😀end";
    Object[] nested = new Object[50];
    Arrays.fill(nested, new Object[] { nested, huge, million, new Link(null) });
    int small = 7;
    return; // @large
  }
  static void broken() throws Exception {
    List<Object> looped = fill(new LinkedList<>(), 3), gutted = fill(new ArrayList<>(), 3);
    Object first = field(looped, "first").get(looped);
    field(first, "next").set(first, first);
    field(gutted, "elementData").set(gutted, null);
    return; // @broken
  }
  static void collect() { stray = null; System.gc(); }

  static java.lang.reflect.Field field(Object of, String name) throws Exception {
    java.lang.reflect.Field field = of.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
  static String print(Object item) {
    if (item instanceof Map.Entry) {
      return print(((Map.Entry<?, ?>) item).getKey()) + "=" + print(((Map.Entry<?, ?>) item).getValue());
    }
    return item instanceof String ? '"' + (String) item + '"' : String.valueOf(item);
  }
  static <C extends Collection<Object>> C fill(C all, int count) {
    for (int i = 0; i < count; i++) all.add(i * 37 % 1009);
    return all;
  }
  static <M extends Map<Object, Object>> M put(M map, int count) {
    for (int i = 0; i < count; i++) { String key = "k" + i; KEPT.add(key); map.put(key, i); }
    return map;
  }
  static Object churn(Queue<Object> queue) {
    for (int i = 0; i < 41; i++) { queue.add(i); if (i > 9) queue.poll(); }
    queue.remove(35);
    return queue;
  }
  static Deque<Object> push(Deque<Object> deque) {
    for (int i = 0; i < 9; i++) deque.addFirst(i);
    return deque;
  }
  static Object nulls(Map<Object, Object> map) { map.put(null, 1); map.put("a", null); return map; }
  // "Aa" and "BB" have one hash code.
  static Object collide(Map<Object, Object> map) {
    for (int i = 32; i < 64; i++) map.put(Integer.toBinaryString(i).replace("0", "Aa").replace("1", "BB"), i);
    return map;
  }
  static Map<DayOfWeek, Object> days() {
    Map<DayOfWeek, Object> days = new EnumMap<>(DayOfWeek.class);
    days.put(DayOfWeek.FRIDAY, null);
    days.put(DayOfWeek.TUESDAY, 2);
    return days;
  }
  static Object selfHolding() { List<Object> list = new ArrayList<>(); list.add(list); return list; }
  static Object selfReferring() { AtomicReference<Object> self = new AtomicReference<>(); self.set(self); return self; }
  // A resize moves the bins from the last down, and stays at the one whose lock is held.
  static Object resizing() throws Exception {
    Map<Integer, Integer> map = new ConcurrentHashMap<>();
    for (int key : new int[] { 0, 1, 2, 5, 21, 37, 6, 22, 9, 15, 31 }) map.put(key, key);
    Semaphore locked = new Semaphore(0);
    daemon(() -> map.compute(2, (key, value) -> {
      locked.release();
      new Semaphore(0).acquireUninterruptibly();
      return value;
    }));
    locked.acquire();
    Thread grower = daemon(() -> map.put(12, 12));
    while (grower.getState() != Thread.State.BLOCKED || !Arrays.toString(grower.getStackTrace()).contains("transfer")) {
      Thread.yield();
    }
    return map;
  }
  static Thread daemon(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}`;
