// Expressions that a program computes in place, for the interpreter to agree with. Two spaces or a line end part them.
// `statements => expression` is a block. A case leaves the frame's own variables as they were.

const cases = (text: TemplateStringsArray) => (text.raw[0] ?? "").trim().split(/\s*\n\s*| {2,}/);

export const NUMBERS = cases`
  b + b  c + 1  (char) (c + 1)  -c  +b  ~s  ~l  !z  i / 2  -i / 2  -i % 3  i % -3  d % 2  f * 3  f / 0  0.0 / 0
  -2147483648  -9223372036854775808L  Integer.MIN_VALUE / -1  Long.MIN_VALUE / -1  Integer.MAX_VALUE + i  l * l * l
  0x7fff_ffff  0xFFFFFFFF  0b101  017  0xCAFEBABEL  1e3  .5f  1_0.0_1  1.e-2d  '\n'  '\u0041'  '\101'  '\''
  1 << 33  1L << 65  1 << 33L  -1 >>> 28  -1L >>> 60  b >>> 2  b >> 1  i << -1  i > 2 == z  i >= 7  i >> 1 > 2
  (byte) 200  (short) 70000  (char) -1  (int) 1e20  (long) Double.NaN  (byte) 1e20  (char) -1.5  (int) -d  (float) l
  (float) 16777217  l == (float) l  0.0 == -0.0  Double.NaN != Double.NaN  Float.NaN < 1  0.1f == 0.1  -(0.0)  (i) - 1
  z & !z  z ^ z  z | false  i & 3 | 8 ^ 1  1 + 2 * 3 - 4 / 2  i / (i - 7)  l % (i - 7)  z || i / (i - 7) > 0
  z ? 1 : 2.0  z ? 'a' : 0  z ? 'a' : i  z ? b : s  z ? b : c  z ? b : 1000  z ? 1 : 'a'  !z ? null : 0  z ? boxed : 0
  z ? boxed : wide  z ? none : 0  z ? none : null  z ? 1 : "a"  z ? text : null  z ? z ? 1 : 2L : 3f  z ? c : LIMIT
  boxed + 1  boxed == 1000  boxed == other  boxed.equals(other)  (Integer) 5 == (Integer) 5  none + 1  wide + boxed
  (long) boxed  (int) object  (long) object  (Object) c  (Number) i  (double) (Integer) object  wide.equals(5)  -boxed
  byte x = 10; x += 300; => x  char x = 'a'; x++; => x  short x = 1; x <<= 20; => x  int x = 5; x *= 1.5; => x
  int x = 1; => x++ + ++x  int x = 1; x += x++ + 3; => x  byte x = -1; x >>>= 1; => x  long x; int y; => x = y = 4
  Byte x = 1; x++; => x  Character x = 65; => x  Integer x = 1; x += 2; => x--  byte x = LIMIT + 1; => x
  double x = i; => x  float x = l; => x  int x = 0; if (i > 9) x = 1; else if (z) { x = 2; } else x = 3; => x
  int x = 1, y[] = {x, 2}; => y[0] + y[1]  boolean x = true; x &= !z; => x  int x = 0; => z || x++ > 0 ? x : -1
`;

const STRINGS = cases`
  1 + 2 + "a" + 1 + 2  "" + c + b + z + null  'a' + 'b' + "c"  "" + f + d + 1e10 + 1e-4f + 100.0  text + boxed + none
  "a\tb\\\"" + '\0'  "\ud83d\ude00".length()  "\ud800" + "x"  text + words  "" + Color.RED + Color.GREEN
  "" + new Nameless()
  text == "hello"  text == "hel" + "lo"  copy == "hello"  copy.intern() == "hello"  text + "" == text  "a" == "a"
  GREETING + "!" == "hi!"  text.equals(copy)  text.equals(null)  text.equals(5)  "hell".equals(text)  text.isEmpty()
  "".isEmpty()  (text + i).length()  text.charAt(1)  text.substring(9)  text.compareTo("help")  missing.length()
  missing + missing  "x".equals(missing)  String.valueOf(letters)  String.valueOf(c)  String.valueOf(b)
  String.format("%d-%s", i, text)  String.join(",", words)  String.join(",", "a", "b")  text.getBytes().length
  new StringBuilder(text).append(c).append(f).append(letters).reverse().length()  new String("a") == "a"
  String x = text + 1; => x == x  String x = "a"; x += 1; x += 'b'; => x  Object x = "a"; x += "b"; => x
  (Object) "a" instanceof Comparable  ((CharSequence) "abc").length()  (Integer) (Object) "a"  "a".hashCode()
`;

const OBJECTS = cases`
  numbers[1]  numbers[c - 'a']  numbers[3]  numbers[-1]  numbers.length  grid[1][0]  grid[0].length  grid[2][0]
  numbers.clone()[2]  numbers.clone() == numbers  new int[2]  new long[] {1, c, boxed}  new String[2][]  new int[2][3]
  new int[][] {{1}, {}, null}  new Object[] {1, "a", null}  new int[-i]  new Unused[1].length  new byte[] {1, -128}
  Object[] x = new String[1]; x[0] = 1; => x  int[] x = {1, 2}; int k = 0; x[k++] += 5; x[k]--; => x
  (Object) numbers instanceof int[]  (Object) numbers instanceof Object[]  (Object) grid instanceof Cloneable[]
  (Object) new Dog[0] instanceof Animal[]  (String[]) (Object) grid  object instanceof Number  missing instanceof String
  int.class  void.class  String[].class  Map.Entry.class  Dog.class == pet.getClass()  int[][].class.getName()
  pet.name  ((Dog) pet).name  pet.sound()  ((Dog) pet).sound()  pet.kind()  Dog.kind()  pet.greet()  Greeter.polite()
  (Dog) new Animal()  (Greeter) pet == pet  Animal x = null; => x.name  Animal x = null; => x.kind()  pet.self().name
  ((Dog) pet).self().name  Dog x = new Dog(); x.name = "z"; x.age += 2; => x.name + x.age  Dog.PREFIX
  Color.valueOf("RED")
  words.get(0).length()  words.size()  ages.get("ann") + 1  ages.get("nobody") + 1  ages.get("nobody")  words.get(5)
  ages.entrySet().iterator().next().getValue() * 2  words.toArray(new String[0])[1]  words.stream().count()
  words.hashCode()  words.getClass().getSimpleName()  anything.get(0)  measures.get(0)  Optional.of(i).get() + 1
  Arrays.asList(1, 2).get(1) + 1  Arrays.asList(numbers).size()  Arrays.asList().size()  Collections.max(words)
  Objects.requireNonNull(text)  Arrays.asList("a").toArray().length  Comparator.naturalOrder() != null  pack("a", "b")
  List<Integer> x = new ArrayList<>(Arrays.asList(5, 6, 1)); x.remove(1); x.remove((Integer) 1); => x
  Map<String, List<Long>> x = new HashMap<>(); x.put("a", Arrays.asList(2L)); => x.get("a").get(0) << 40
  new BigDecimal("1.50").add(BigDecimal.ONE)  java.time.Duration.ofSeconds(i).toMillis()  java.lang.Math.abs(-i)
  max(i, l)  max(f, 1)  PI  SECONDS.toMillis(2)  Thread.State.NEW  new AtomicInteger(i).incrementAndGet()
  new SimpleEntry<String, Integer>("k", 1).getValue() + 1  Lazy.value  Lazy.twice(2)  Process.mine()  new Package().own
  pick(b)  pick(c)  pick(l)  pick(f)  pick(z)  pick(boxed)  pick(wide)  pick(text)  pick(pet)  pick((Dog) pet)  pick()
  pick(1, 2)  pick(1, 2L)  pick("a", 1)  pick(numbers)  pick(object)  pick(z ? pet : new Dog())  pick(z ? text : pet)
  count()  count(1)  count((Object[]) null)  count(new String[3])  count((Object) new String[3])  count(numbers)
  pet.tell(1)  secret(2)  fail()  z ? words : new HashSet<String>()
`;

export const STATIC = [...STRINGS, ...OBJECTS];

export const INSTANCE = cases`
  name  this.name  super.name  ((Animal) this).name  sound()  super.sound()  greet()  super.greet()  hidden()  age
  age + this.age  kind()  PREFIX  this == self()  this instanceof Greeter  new Collar().owner()  Kennel.this.age  shadow
  this.shadow  new Local(2).sum()  Tag.class
`;

export const GENERIC = cases`
  item  pick(item)  item.intValue() + 1  items.get(0)  pick(items.get(0))  pick(held)  pick(this.held)  pick(get())
  held.length()  (N) item  any  pick(any)  both.compareTo(both) + both.intValue()  pick(row[0])  nested.get("k").get(0)
  pick(both)  pick(((List) items).get(0))  pick(((Map) nested).get("k"))  String.valueOf(both).length()
`;

export const LAMBDA = cases`parameter + captured  captured * age  name  this.name  sound()  list.get(0).length() + 1`;

export const INNER = cases`
  size  this.depth  age  name  Kennel.this.name  Collar.this.size  depth + size + age  hidden()  owner()  PREFIX
  new Tag().depth  new Collar().size  Kennel.this.sound()  shadow
`;

export const ANONYMOUS = cases`
  captured + own  name  getName().isEmpty()  age  Kennel.this.age  priority  list.get(0) + "!"  sound()  this.own
`;

export const RECORD = cases`
  x + y  x()  this.y  toString()  equals(new Point(1, 2))  new Point(y, x)  ORIGIN.x  List.of(1, 2).get(0) + x
  var v = List.of("a"); => v.get(0)  var v = 'a'; v += 1; => v  "a\sb"
`;

export const BARE = cases`field + 1  this.field  twice(field)  Bare.shared`;

/** The same numbers for the same seed. */
function generator(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % limit;
  };
  return { below, one: (choices: string) => choices.split(" ")[below(choices.split(" ").length)] ?? "" };
}

/** Arithmetic, casts and overloads over the variables of the static frame. */
export function randomCases(seed: number, count: number): string[] {
  const { below, one } = generator(seed);
  const whole = (depth: number): string => {
    if (depth === 0)
      return one("b s c i l boxed wide 0 1 31 33 200 'z' 65536 2147483647 -2147483648 5000000000L LIMIT");
    const [a, b] = [() => whole(below(depth)), () => whole(depth - 1)];
    const forms = [
      () => `(${a()} ${one("+ - * / % & | ^ << >> >>>")} ${b()})`,
      () => `(${b()} ${one("+ - * & | ^ << >>>")} ${a()} ${one("+ - * / >>")} ${a()})`,
      () => `(${one("- ~ +")} ${b()})`,
      () => `((${one("byte short char int long")}) (+ ${any(depth - 1)}))`,
      () => `(${any(depth - 1)} ${one("< <= == != > >=")} + ${any(0)} ? ${a()} : ${b()})`,
    ];
    return forms[below(forms.length)]?.() ?? "";
  };
  const any = (depth: number): string => {
    if (below(2) === 0) return whole(depth);
    if (depth === 0) return one("f d 0.1f 0.1 -0.0 1e30f 1e300 16777217f Double.NaN");
    const forms = [
      () => `(${any(depth - 1)} ${one("+ - * / %")} ${any(below(depth))})`,
      () => `((${one("float double")}) ${any(depth - 1)})`,
      () => `(${one("z !z")} ? ${any(depth - 1)} : ${any(0)})`,
      () => `Math.${one("max min")}(${any(depth - 1)}, ${any(0)})`,
    ];
    return forms[below(forms.length)]?.() ?? "";
  };
  const forms = [
    () => any(3),
    () => any(4),
    () => `pick(${any(1)})`,
    () => `pick(${whole(1)}, ${whole(0)})`,
    () => `${one("byte short char int long")} x = 77; x ${one("+= -= *= /= %=")} ${any(2)}; => x`,
  ];
  return Array.from({ length: count }, () => forms[below(forms.length)]?.() ?? "");
}
