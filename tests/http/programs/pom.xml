<?xml version="1.0" encoding="UTF-8"?>
<!-- Each module only names the libraries of one web server. The tests compile src/ against them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.hotproof.tests</groupId>
  <artifactId>web-servers</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <modules>
    <module>tomcat9</module>
    <module>jetty9</module>
    <module>jetty12</module>
    <module>mvc</module>
    <module>webflux</module>
  </modules>
</project>
