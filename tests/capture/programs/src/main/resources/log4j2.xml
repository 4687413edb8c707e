<Configuration>
  <Appenders>
    <Console name="console"><PatternLayout pattern="%level %logger %msg%n"/></Console>
    <Async name="later"><AppenderRef ref="console"/></Async>
  </Appenders>
  <Loggers>
    <Logger name="app" level="INFO"><AppenderRef ref="later"/></Logger>
    <AsyncLogger name="app.mixed" level="INFO"><AppenderRef ref="console"/></AsyncLogger>
    <Root level="ERROR"><AppenderRef ref="console"/></Root>
  </Loggers>
</Configuration>
