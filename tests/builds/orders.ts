// A Spring Boot application and its library, as two Maven modules with Lombok, MapStruct and a source generator.

import { artifact, BOOT_VERSION, modulePom, QUICK_JVM, rootPom, wrapperOf } from "./project.ts";

export const ITEM = "core/src/main/java/core/Item.java";
export const TEMPLATE = "core/src/main/java-templates/core/Release.java";
export const MAPPER = "app/src/main/java/app/Views.java";
export const SERVICE = "app/src/main/java/app/Orders.java";

const LOMBOK = "org.projectlombok:lombok";
const provided = artifact("dependency", LOMBOK, "<scope>provided</scope>");
const goal = (name: string) => `<executions><execution><goals><goal>${name}</goal></goals></execution></executions>`;

// Lombok's version and -parameters come from the parent, and only Maven knows that the profile is active.
const ROOT = rootPom(`
  ${artifact("parent", `org.springframework.boot:spring-boot-starter-parent:${BOOT_VERSION}`, "<relativePath/>")}
  <packaging>pom</packaging><modules><module>core</module><module>app</module></modules>
  <properties><spring-boot.run.skip>true</spring-boot.run.skip><argLine>${QUICK_JVM}</argLine></properties>`);

const CORE = modulePom(
  "core",
  `<dependencies>${provided}</dependencies>
  <build><plugins>${artifact("plugin", "org.codehaus.mojo:templating-maven-plugin:3.0.0", goal("filter-sources"))}</plugins></build>
  <profiles><profile><id>legacy</id><activation><jdk>[8,)</jdk></activation>
    <properties><project.build.sourceEncoding>GBK</project.build.sourceEncoding></properties>
  </profile></profiles>`,
);

const PROCESSORS = `<configuration><annotationProcessorPaths>
  ${artifact("path", LOMBOK)}${artifact("path", "org.mapstruct:mapstruct-processor:1.6.3")}
  </annotationProcessorPaths><compilerArgs><arg>-Amapstruct.defaultComponentModel=spring</arg></compilerArgs></configuration>`;

const APP = modulePom(
  "app",
  `<properties><spring-boot.run.skip>false</spring-boot.run.skip></properties>
  <dependencies>${provided}
    ${artifact("dependency", "t:core:1")}
    ${artifact("dependency", "org.mapstruct:mapstruct:1.6.3")}
    ${artifact("dependency", "org.springframework.boot:spring-boot-starter")}
    ${artifact("dependency", "org.springframework.boot:spring-boot-devtools", "<scope>runtime</scope><optional>true</optional>")}
    ${artifact("dependency", "com.h2database:h2", "<scope>runtime</scope>")}
    ${artifact("dependency", "org.junit.jupiter:junit-jupiter", "<scope>test</scope>")}
  </dependencies>
  <build><plugins>
    ${artifact("plugin", "org.apache.maven.plugins:maven-compiler-plugin", PROCESSORS)}
    ${artifact("plugin", "org.jacoco:jacoco-maven-plugin:0.8.16", goal("prepare-agent"))}
    ${artifact("plugin", "org.springframework.boot:spring-boot-maven-plugin", "<configuration><excludes>" + artifact("exclude", LOMBOK) + "</excludes></configuration>")}
  </plugins></build>`,
);

const YUAN_IN_GBK = Buffer.from([0xd4, 0xaa]);

export const ORDERS_PROJECT = {
  mvnw: wrapperOf("mvn"),
  "pom.xml": ROOT,
  "core/pom.xml": CORE,
  [ITEM]: Buffer.concat([
    Buffer.from(`package core;
@lombok.Value @lombok.Builder
public class Item {
  String name;
  int price;
  @lombok.SneakyThrows public String label() {
    return getName() + " at " + getPrice() + "`),
    YUAN_IN_GBK,
    Buffer.from(`";\n  }\n}\n`),
  ]),
  [TEMPLATE]: `package core;
public class Release { public static String name() { return "release \${project.version}"; } }`,
  "app/pom.xml": APP,
  "app/src/main/resources/application.properties": `spring.main.keep-alive=true
spring.devtools.restart.poll-interval=200ms
spring.devtools.restart.quiet-period=100ms
spring.devtools.livereload.enabled=false`,
  "app/src/main/java/app/App.java": `package app;
@org.springframework.boot.autoconfigure.SpringBootApplication
public class App {
  public static void main(String[] args) {
    org.springframework.boot.SpringApplication.run(App.class, args);
    int start = Integer.getInteger("starts", 0) + 1;
    System.setProperty("starts", "" + start);
    // As a leak would, this keeps the classes of every start loaded.
    System.getProperties().put("loader" + start, new Object[] {App.class, core.Item.builder().build(), Orders.class});
    System.out.println("ready " + ProcessHandle.current().pid() + " at start " + start);
  }
}`,
  "app/src/main/java/app/View.java": "package app; public record View(String title, String note) {}",
  [MAPPER]: `package app;
import org.mapstruct.*;
@Mapper
public interface Views {
  @Mapping(target = "title", source = "name")
  @Mapping(target = "note", constant = "new")
  View of(core.Item item);
}`,
  [SERVICE]: `package app;
import core.*;
@org.springframework.stereotype.Service @lombok.RequiredArgsConstructor @lombok.extern.slf4j.Slf4j
public class Orders {
  private final Views views;
  public static String label(String name, int price) {
    return Item.builder().name(name).price(price).build().label();
  }
  public String view() { return views.of(Item.builder().name("mug").build()) + " of " + Release.name(); }
  public int count() throws Exception {
    log.info("Counting");
    try (var database = java.sql.DriverManager.getConnection("jdbc:h2:mem:");
        var rows = database.createStatement().executeQuery("select 1")) {
      rows.next();
      return rows.getInt(1);
    }
  }
}`,
  "app/src/test/java/app/OrdersTest.java": `package app;
class OrdersTest {
  static String expected() { return "first"; }
  @org.junit.jupiter.api.Test void waits() throws Exception {
    Orders.label("mug", 1);
    System.out.println("ready " + ProcessHandle.current().pid());
    while (!new java.io.File("target/go").exists()) Thread.sleep(50);
  }
}`,
};
