<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger %msg%n</pattern></encoder>
  </appender>
  <appender name="later" class="ch.qos.logback.classic.AsyncAppender">
    <appender-ref ref="console"/>
  </appender>
  <logger name="app" level="INFO"><appender-ref ref="later"/></logger>
  <root level="ERROR"><appender-ref ref="console"/></root>
</configuration>
