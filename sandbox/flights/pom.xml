<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.hotproof</groupId>
  <artifactId>flights</artifactId>
  <version>0.1.0</version>
  <description>Small programs that are broken on purpose, to practise debugging on.</description>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <!-- Every test here fails, so none runs unless -Dflight names it. -->
    <skipTests>true</skipTests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <proc>none</proc>
          <compilerArgs>
            <arg>-Xlint:all</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.6.1</version>
        <configuration>
          <failIfNoTests>true</failIfNoTests>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>flight</id>
      <activation>
        <property>
          <name>flight</name>
        </property>
      </activation>
      <properties>
        <skipTests>false</skipTests>
        <test>**/${flight}/*Test</test>
      </properties>
    </profile>
    <profile>
      <id>debug</id>
      <activation>
        <property>
          <name>flight.port</name>
        </property>
      </activation>
      <properties>
        <argLine>-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:${flight.port}</argLine>
      </properties>
    </profile>
  </profiles>
</project>
