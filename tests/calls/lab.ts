// Beans that are added to a copy of the shop, one method for each way of calling.

import type { Workspace } from "../harness/index.ts";

export const PACKAGE = "dev.hotproof.shop.lab";
export const labFile = (name: string) => `src/main/java/dev/hotproof/shop/lab/${name}.java`;

const IMPORTS = `jakarta.servlet.http java.io java.nio.charset java.nio.file java.time java.util java.util.concurrent
  java.util.function org.springframework.beans.factory.annotation org.springframework.cache.annotation
  org.springframework.context.annotation org.springframework.data.domain org.springframework.jdbc.core
  org.springframework.scheduling.annotation org.springframework.stereotype org.springframework.transaction.annotation
  org.springframework.ui org.springframework.validation
  org.springframework.web.context.request org.springframework.web.multipart org.springframework.web.servlet.mvc.support
  reactor.core.publisher reactor.core.scheduler dev.hotproof.shop.catalog dev.hotproof.shop.pricing`
  .split(/\s+/)
  .map((name) => `import ${name}.*;`)
  .join(" ");

const CLASSES = {
  Setup: `@Configuration @EnableCaching @EnableAsync
class Setup {
  @Bean org.springframework.cache.CacheManager caches() { return new org.springframework.cache.concurrent.ConcurrentMapCacheManager(); }
  @Bean Clock london() { return Clock.system(ZoneId.of("Europe/London")); }
  @Bean Clock tokyo() { return Clock.system(ZoneId.of("Asia/Tokyo")); }
  @Bean Names names(javax.sql.DataSource source) {
    var transactions = new org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory();
    var setup = new org.apache.ibatis.session.Configuration(new org.apache.ibatis.mapping.Environment("lab", transactions, source));
    setup.addMapper(Names.class);
    var factory = new org.apache.ibatis.session.SqlSessionFactoryBuilder().build(setup);
    return org.apache.ibatis.session.SqlSessionManager.newInstance(factory).getMapper(Names.class);
  }
}`,
  Names: `public interface Names {
  @org.apache.ibatis.annotations.Select("select name from product where sku = #{sku}")
  String of(String sku);
}`,
  Visitor: `@Component @org.springframework.web.context.annotation.RequestScope
public class Visitor {
  @Autowired private HttpServletRequest request;
  public String name() { return request.getHeader("X-User"); }
}`,
  Pages: `@Component
public class Pages {
  public static class Form { public String name; public String getName() { return name; } }
  @Autowired private Visitor visitor;
  @Autowired private ProductRepository products;
  @Autowired private Names names;
  public String headers() {
    HttpServletRequest request = ((ServletRequestAttributes) RequestContextHolder.currentRequestAttributes()).getRequest();
    return visitor.name() + " " + request.getHeader("x-shop") + " " + request.getHeader("X-Token");
  }
  public void export(HttpServletRequest request, HttpServletResponse response) throws IOException {
    request.getSession().setAttribute("seen", true);
    response.setStatus(201);
    response.setContentType("text/csv");
    String text = request.getCookies()[1].getValue() + "," + request.getLocale() + "," + request.getInputStream().read()
        + "," + request.getSession().getAttribute("seen");
    response.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
  }
  public String submit(Form form, BindingResult errors, Model model, RedirectAttributes redirect, Pageable page, Runnable other) {
    errors.rejectValue("name", "short", "is too short");
    model.addAttribute("size", page.getPageSize());
    redirect.addFlashAttribute("message", "saved");
    return "other " + other;
  }
  public List<String> page(Pageable page) { return products.findAll(page).map(Product::getSku).getContent(); }
  public String upload(MultipartFile one, List<MultipartFile> many) throws IOException {
    return one.getName() + " " + one.getOriginalFilename() + " " + one.getContentType() + " "
        + new String(one.getBytes(), StandardCharsets.UTF_8) + " " + many.stream().map(MultipartFile::getSize).toList();
  }
  public String beans(PricingService pricing, Clock tokyo, Clock other) {
    return pricing.quote("MUG", 2).total() + " " + tokyo.getZone() + " " + other.getZone();
  }
  public List<String> matching(Predicate<? super Product> test) {
    return products.findAll().stream().filter(test).map(Product::getSku).sorted().toList();
  }
  public String job() { return com.xxl.job.core.context.XxlJobHelper.getJobParam(); }
  public String named(String sku) { return names.of(sku); }
  public Mono<String> later(int number) {
    return Mono.fromCallable(() -> twice(number)).subscribeOn(Schedulers.boundedElastic());
  }
  private String twice(int number) { return "got " + number * 2; }
  public Flux<Integer> count(int last) { return Flux.range(1, last); }
  public Flux<String> endless() { return Flux.just("first").concatWith(Flux.never()); }
  public io.reactivex.rxjava3.core.Observable<Integer> observed() { return io.reactivex.rxjava3.core.Observable.just(1, 2); }
  public io.reactivex.rxjava3.core.Single<Integer> single() { return io.reactivex.rxjava3.core.Single.just(3); }
  public io.smallrye.mutiny.Uni<Integer> uni() { return io.smallrye.mutiny.Uni.createFrom().item(4); }
  public Mono<String> broken() { return Mono.error(new IllegalStateException("no luck")); }
}`,
  Rates: `@Component
public class Rates {
  @Autowired private JdbcTemplate jdbc;
  @Cacheable("rates") public int rate(int base) { return base + 1; }
  @Cacheable(cacheNames = "other", sync = true) public long stamp() { return System.nanoTime(); }
  private int products() { return jdbc.queryForObject("select count(*) from product", Integer.class); }
}`,
  Stock: `@Component
public class Stock {
  @Autowired private JdbcTemplate jdbc;
  public void add(String sku) { jdbc.update("update product set stock = stock + 1 where sku = ?", sku); }
  @Transactional(propagation = Propagation.REQUIRES_NEW) public void addAlone(String sku) { add(sku); }
  @Async public CompletableFuture<Void> addLater(String sku) { add(sku); return CompletableFuture.completedFuture(null); }
  public int of(String sku) { return jdbc.queryForObject("select stock from product where sku = ?", Integer.class, sku); }
}`,
  Desk: `@Component
public class Desk {
  @Autowired private Rates rates;
  @Autowired private Stock stock;
  public int total(int base) { return rates.rate(base) * 10; }
  public void leak() { stock.add("MUG"); stock.addAlone("TEAPOT"); stock.addLater("GRINDER").join(); }
}`,
};

const dependency = (group: string, name: string, more = "") =>
  `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId>${more}</dependency>`;
const ALONE = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>";
const DEPENDENCIES = [
  dependency("io.projectreactor", "reactor-core"),
  dependency("io.reactivex.rxjava3", "rxjava"),
  dependency("io.smallrye.reactive", "mutiny", "<version>2.9.5</version>"),
  dependency("org.mybatis", "mybatis", "<version>3.5.19</version>"),
  dependency("com.xuxueli", "xxl-job-core", `<version>2.4.1</version>${ALONE}`),
];

/** The shop then prints "waiting", and starts Spring when it is sent a line. */
export function addLab(workspace: Workspace): void {
  for (const [name, body] of Object.entries(CLASSES)) {
    workspace.write(labFile(name), `package ${PACKAGE}; ${IMPORTS}\n${body}\n`);
  }
  workspace.edit("pom.xml", "</dependencies>", `${DEPENDENCIES.join("")}</dependencies>`);
  workspace.edit(
    "src/main/java/dev/hotproof/shop/ShopApplication.java",
    "(String[] args) {",
    '(String[] args) throws Exception { System.out.println("waiting"); System.in.read();',
  );
}
