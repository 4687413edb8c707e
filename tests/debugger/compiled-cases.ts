// Expressions that only the compiler takes, one a line; an indented line goes on with the one before.
// `statements ==> expression` is a block.

const cases = (text: TemplateStringsArray) => (text.raw[0] ?? "").trim().split(/\n {2}(?! )/);

export const STATIC = cases`
  words.stream().filter(w -> w.length() > limit).collect(toList())
  words.stream().map(String::toUpperCase).sorted(Comparator.reverseOrder()).findFirst().get()
  words.stream().mapToInt(w -> w.length() * limit).sum() + max(big, LIMIT)
  ages.entrySet().stream().map(e -> e.getKey() + e.getValue().compareTo(3)).collect(Collectors.joining())
  IntStream.of(numbers).map(Plain::negate).map(n -> negate(n) + counter).toArray()
  IntStream.of(numbers).mapToObj(Secret::new).map(s -> s.code).reduce(0, Integer::sum)
  Stream.of(secret).map(Secret::twice).mapToLong(Integer::intValue).sum()
  Stream.of(secret, new Secret(1)).sorted((a, b) -> a.code - b.code).toArray(Secret[]::new)[0].code
  Stream.of('a').mapToInt(Plain::negate).sum()
  Optional.of(2).map(secret::plus).get()
  Optional.<Object>of(secret).filter(Secret.class::isInstance).map(o -> ((Secret) o).code).get()
  Optional.of(words).map(o -> (Secret) (Object) o).isPresent()
  Optional.of(0).map(n -> limit / n).get()
  Optional.of(1).map(n -> new Secret(n > 0 ? new Secret(5).code : 0)).get().code
  Optional.of(2).map(n -> new Secret[n][3]).get().clone()[1].length
  Optional.of(letter).map(c -> c + "" + part + flag + big).get()
  Optional.of(1).map(n -> new Process().mine()).get()
  Optional.of(1).map(n -> toString(n)).get()
  Collections.<Secret>emptyList().size()
  ((Rule) s -> s.code > limit).negated().holds(secret)
  ((Supplier<Long> & java.io.Serializable) () -> big + secret.code).get()
  new Rule() { public boolean holds(Secret s) { return s.code == limit; } }.negated().holds(secret)
  new Shape(2) { int sides() { return limit + size; } String name() { return "my " + super.name(); } }.describe()
  new Object() { int own = 4; int sum() { return this.own + own + counter + limit; } }.sum()
  0x1.8p1
  long sum = 0; for (int n : numbers) sum += n * big; ==> sum
  int n = 0; do { n += 2; } while (n < limit); outer: for (;;) { while (true) break outer; } ==> n
  int n; switch (color) { case RED: n = 1; break; case GREEN: n = 2; break; default: n = 3; } ==> n
  String s = ""; try { fail(); } catch (Oops e) { s += e.why; } finally { s += "!"; } ==> s
  String s; try { s = "" + numbers[9]; } catch (Oops e) { s = "oops"; } catch (RuntimeException e) { s = "other"; }
    ==> s
  String s = ""; try { s += numbers[9]; } catch (Oops e) { s = "oops"; } ==> s
  if (flag) throw new Oops("thrown"); ==> 1
  class Pair { Secret left = secret; Secret get() { return left; } } ==> new Pair().get().code
  List<Secret> all = Arrays.asList(secret, new Secret(0)); all.sort(new Comparator<Secret>() {
    public int compare(Secret a, Secret b) { return a.code - b.code; } }); ==> all.get(0).code
  Object o = secret; synchronized (o) { o = o instanceof Secret[] ? null : o; } ==> o instanceof Secret
  for (int n = 0; n < 3; n++) { changing += n; secret.wide += 2; counter++; } ==> changing + " " + secret.wide + counter
  for (String w : words) text += w; ==> text + changing
  Reset.all(secret); for (;;) break; ==> counter
`;

export const INSTANCE = cases`
  Stream.of(1, 2).map(n -> n + age + shadow + this.shadow).collect(toList())
  Optional.of(1).map(n -> name + super.name + sound() + super.sound() + hidden()).get()
  Optional.of(1).map(n -> toString() + equals(this) + getClass().getSimpleName()).get()
  Optional.of(1).map(n -> Named.super.title() + title() + guarded() + tell(n + 0)).get()
  ((Supplier<String>) super::sound).get() + ((Supplier<String>) this::hidden).get()
  this.new Collar().owner() + new Collar().size
  Stream.of(new Collar()).map((Collar c) -> c.size).findAny().get()
  Stream.of(2, 3).map(n -> new Local(n)).mapToLong(Local::sum).sum()
  Optional.of(local).map(l -> l.own + anonymous.hashCode()).get()
  new Object() { public String toString() { return name + Home.this.age + hidden(); } }.toString()
  new Base() { String sound() { return super.sound() + age; } }.sound()
`;

export const INNER = cases`
  Optional.of(1).map(n -> depth + size + age + shadow + Home.this.shadow + Collar.this.size).get()
  Stream.generate(() -> hidden() + owner() + new Tag().depth + new Collar().size).findFirst().get()
`;

export const LAMBDA = cases`
  list.stream().map(s -> s.length() + captured + parameter + age).collect(toList())
  Optional.of(item).map(i -> i.length() + name).get()
`;

export const ANONYMOUS = cases`
  list.stream().map(s -> s.length() + captured + own + age + name + Home.this.sound()).collect(toList())
  Optional.of(1).map(n -> isDaemon() + priority + this.own).get()
`;

export const GENERIC = cases`
  items.stream().max((a, b) -> a.compareTo(b)).get().name()
  Stream.of(items.get(0)).map((E e) -> e.getDeclaringClass().getSimpleName() + held.length()).findAny().get()
  Optional.of(both).map(b -> b.compareTo(both) + b.intValue()).get()
  sinks.stream().mapToInt(List::size).sum() + Stream.of(row).map(Enum::ordinal).count()
  Optional.of(new Cell()).map(c -> c.value.charAt(0)).get()
  T copy = null; for (T each : Arrays.asList(held)) copy = each; ==> copy.length()
`;

export const BARE = cases`
  IntStream.range(0, field).map(n -> twice(n) + this.field).sum() + shared
`;

export const RECORD = cases`
  IntStream.of(x, y).map(n -> n * x() + this.y).sum()
  switch (x) { case 1 -> "one"; case 2, 3 -> "more"; default -> { yield "many"; } }
  switch (mood) { case CALM -> 1L; case WILD -> 2L; }
  new Point(switch (x) { case 1 -> { try { yield y / (x - 1); } catch (ArithmeticException e) { yield 9; } }
    default -> 0; }, 1).x
  any instanceof Point p && p.x > 0 ? p.y : -1
  !(any instanceof String s) || s.isEmpty()
  Optional.of(unnamed).map(u -> u.count + u.next()).get()
  record Two(int a, Mood b) {} ==> new Two(x, mood).toString()
  var all = new ArrayList<Point>(); for (var n = 0; n < y; n++) all.add(new Point(n, n)); ==> all
`;

export const PATTERNS = cases`
  switch (any) { case String s -> s; case Point(int a, int b) when a > b -> "down"; case Point p -> "up" + p.y;
    default -> ""; }
  switch (mood) { case CALM -> 1; case Mood m when x > 5 -> 2; case Mood m -> 3; }
  switch ((Object) mood) { case Mood.CALM -> 1; case Mood.WILD -> 2; case null, default -> 3; }
  any instanceof Point(var a, var b) ? a + b : 0
`;
