package app;

import com.zaxxer.hikari.HikariDataSource;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.hibernate.SessionFactory;
import org.postgresql.util.PGobject;
import org.springframework.jdbc.core.JdbcTemplate;

/** Three databases, each behind another pool. Everything is open and in use before anything attaches. */
public class Store {
    static final Map<String, Store> STORES = new HashMap<>();
    static final String TRICKY = "O'Neil \\ ? -- \"é😀\"\nnext";
    static final Timestamp MOMENT = Timestamp.valueOf("2024-02-29 23:59:58.123");

    final String db;
    final DataSource pool;
    final JdbcTemplate jdbc;
    final SessionFactory hibernate;
    final SqlSessionFactory mybatis;
    final PreparedStatement early;

    public interface Things {
        @Insert("insert into thing (id, txt, stamp) values (#{id}, #{text,jdbcType=CLOB}, #{stamp})")
        int add(@Param("id") int id, @Param("text") String text, @Param("stamp") java.util.Date stamp);

        @Select("select id from thing where stamp = #{stamp}")
        List<Integer> at(java.util.Date stamp);
    }

    Store(String db, DataSource pool, String binary, String stamp) throws SQLException {
        this.db = db;
        this.pool = pool;
        jdbc = new JdbcTemplate(pool);
        jdbc.execute("create table thing (id int primary key, txt varchar(99), num numeric(30, 10), flt real, flag boolean, "
                + "bin " + binary + ", stamp " + stamp + ", dt date)");
        org.hibernate.cfg.Configuration orm = new org.hibernate.cfg.Configuration().addAnnotatedClass(Owner.class);
        orm.getProperties().put("jakarta.persistence.nonJtaDataSource", pool);
        hibernate = orm.setProperty("hibernate.hbm2ddl.auto", "create-only").buildSessionFactory();
        Configuration mappers = new Configuration(new Environment(db, new JdbcTransactionFactory(), pool));
        mappers.addMapper(Things.class);
        mybatis = new SqlSessionFactoryBuilder().build(mappers);
        early = pool.getConnection().prepareStatement("select count(*) from thing where id > ?");
    }

    public static int twice(int number) {
        return number * 2;
    }

    /** Takes PostgreSQL's URL and SQLite's. */
    public static void main(String[] urls) throws Exception {
        org.apache.tomcat.jdbc.pool.DataSource tomcat = new org.apache.tomcat.jdbc.pool.DataSource();
        tomcat.setDriverClassName("org.h2.Driver");
        tomcat.setUrl("jdbc:h2:mem:store;DB_CLOSE_DELAY=-1");
        STORES.put("h2", new Store("h2", tomcat, "varbinary", "timestamp"));
        STORES.get("h2").jdbc.execute("create alias twice for 'app.Store.twice'");

        BasicDataSource dbcp = new BasicDataSource();
        dbcp.setUrl(urls[1]);
        dbcp.setPoolPreparedStatements(true);
        STORES.put("sqlite", new Store("sqlite", dbcp, "blob", "timestamp"));

        HikariDataSource hikari = new HikariDataSource();
        hikari.setJdbcUrl(urls[0] + "&escapeSyntaxCallMode=callIfNoReturn");
        hikari.setMaximumPoolSize(3);
        Store postgres = new Store("postgresql", hikari, "bytea", "timestamptz");
        postgres.jdbc.execute("create function twice(n int) returns int language sql as 'select n * 2'");
        postgres.jdbc.execute("create procedure halve(n int, out half int) language sql as 'select n / 2'");
        STORES.put("postgresql", postgres);
        System.out.println("ready");
        System.in.read();
    }

    static void run(String db, String scenario) throws ReflectiveOperationException {
        Store.class.getDeclaredMethod(scenario).invoke(STORES.get(db));
    }

    /** Gives the rows of every table, and empties them. */
    static String drain(String db) {
        JdbcTemplate jdbc = STORES.get(db).jdbc;
        List<String> rows = new ArrayList<>();
        for (String table : List.of("thing", "Owner_pets", "Owner")) {
            for (Map<String, Object> row : jdbc.queryForList("select * from " + table + " order by 1, 2")) {
                row.replaceAll((column, value) -> value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value);
                rows.add(row.toString());
            }
            jdbc.execute("delete from " + table);
        }
        return String.join("\n", rows);
    }

    /** Runs text as a console would, and gives the first column of what it returns. */
    static String paste(String db, String sql) throws SQLException {
        try (Connection connection = STORES.get(db).pool.getConnection(); Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<String> lines = new ArrayList<>();
            for (ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null; rows != null && rows.next(); ) {
                lines.add(rows.getString(1));
            }
            return String.join("\n", lines);
        }
    }

    void values() {
        String insert = "insert into thing /* why? */ values (?, ?, ?, ?, ?, ?, ?, ?)";
        jdbc.update(insert, 1, TRICKY, new BigDecimal("-1E+3"), 1.1f, true, new byte[] {0, -1}, MOMENT, Date.valueOf("2024-02-29"));
        jdbc.update(insert, 2, null, Long.MAX_VALUE, 3e-7, false, null, OffsetDateTime.parse("2024-01-02T03:04-08:00"), LocalDate.of(1999, 12, 31));
        jdbc.update("insert into thing (id, txt, bin, stamp) values (3-?, ?, ?, ?)", statement -> {
            statement.setInt(1, -1);
            statement.setCharacterStream(2, new StringReader("streamed, and more"), 8);
            statement.setBinaryStream(3, new ByteArrayInputStream(new byte[] {1, 2, 3}, 1, 2), 2);
            statement.setTimestamp(4, MOMENT, Calendar.getInstance(TimeZone.getTimeZone("America/Lima")));
        });
        jdbc.queryForList("select id from thing where stamp = ? and flt = ? and txt <> '?'", MOMENT, 1.1f);
        jdbc.update("update thing set num = 5 where id > 1");
    }

    void throughHibernate() {
        hibernate.inTransaction(session -> {
            Owner owner = new Owner();
            owner.id = 1;
            owner.name = TRICKY;
            owner.joined = Instant.parse("2024-02-29T22:00:00.123Z");
            owner.pets.add("Rex");
            session.persist(owner);
        });
        hibernate.inSession(session -> session.createSelectionQuery("select id from Owner where name like :name", Integer.class)
                .setParameter("name", "O'%").setMaxResults(5).list());
    }

    void throughMyBatis() {
        try (SqlSession session = mybatis.openSession()) {
            session.getMapper(Things.class).add(1, TRICKY, new java.util.Date(MOMENT.getTime()));
            session.getMapper(Things.class).at(new java.util.Date(MOMENT.getTime()));
            session.commit();
        }
    }

    void batches() {
        jdbc.batchUpdate("insert into thing (id, stamp) values (?, ?)", List.of(new Object[] {1, MOMENT}, new Object[] {2, null}));
        jdbc.batchUpdate("insert into thing (id) values (3)", "update thing set txt = 'all'");
    }

    void failures() {
        jdbc.update("insert into thing (id) values (?)", 1);
        List<Runnable> failing = List.of(
                () -> jdbc.update("insert into thing (id) values (?)", 1),
                () -> jdbc.queryForList("select id from nowhere"),
                () -> jdbc.queryForList("select missing from thing where id = ?", 1),
                () -> jdbc.batchUpdate("insert into thing (id) values (?)", List.<Object[]>of(new Object[] {1})));
        for (Runnable statement : failing) {
            try {
                statement.run();
            } catch (RuntimeException expected) {
                continue;
            }
            throw new AssertionError("It did not fail");
        }
    }

    void transactions() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            connection.isValid(1);
            connection.setAutoCommit(false);
            statement.executeUpdate("insert into thing (id) values (1)");
            Savepoint half = connection.setSavepoint("half");
            connection.rollback(half);
            connection.commit();
            statement.executeUpdate("delete from thing");
            connection.rollback();
            connection.setAutoCommit(true);
        }
    }

    void abandoned() throws SQLException {
        try (Connection connection = pool.getConnection(); Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.executeUpdate("delete from thing");
        }
    }

    void preparedEarly() throws SQLException {
        early.setInt(1, 7);
        try (ResultSet rows = early.executeQuery()) {
            rows.next();
        }
    }

    void routines() throws SQLException {
        try (Connection connection = pool.getConnection(); CallableStatement twice = connection.prepareCall("{? = call twice(?)}")) {
            twice.registerOutParameter(1, Types.INTEGER);
            twice.setInt(2, 21);
            twice.execute();
            if (db.equals("postgresql")) {
                CallableStatement halve = connection.prepareCall("{call halve(?, ?)}");
                halve.setInt(1, 84);
                halve.registerOutParameter(2, Types.INTEGER);
                halve.execute();
            }
        }
        jdbc.queryForList("select {fn abs(?)} where {d '2024-02-29'} > ? and 'a_' like 'a!_' {escape '!'} and {ts '2024-01-02 03:04:00'} = ?",
                -42, Date.valueOf("2024-01-01"), LocalDateTime.of(2024, 1, 2, 3, 4));
    }

    void postgresTypes() throws SQLException {
        PGobject json = new PGobject();
        json.setType("jsonb");
        json.setValue("{\"it's\": 1}");
        jdbc.query("select ?::text where ? ?? 'it''s' and 2 = any(?) and 'a' = any(?) and ?::text <> $$?$$", statement -> {
            statement.setInt(1, -42);
            statement.setObject(2, json);
            statement.setArray(3, statement.getConnection().createArrayOf("int4", new Integer[] {1, 2}));
            statement.setObject(4, new String[] {"a"});
            statement.setObject(5, new UUID(1, 2));
        }, row -> {});
    }

    void nPlusOne() {
        hibernate.inTransaction(session -> {
            session.setJdbcBatchSize(10);
            for (int id = 1; id <= 3; id++) {
                Owner owner = new Owner();
                owner.id = id;
                session.persist(owner);
            }
        });
        hibernate.inSession(session -> {
            for (Owner owner : session.createSelectionQuery("from Owner", Owner.class).list()) {
                owner.pets.size(); // lazy
            }
        });
        for (int id = 1; id <= 2; id++) {
            nameOf(id); // loop
        }
    }

    String nameOf(int id) {
        return jdbc.queryForObject("select name from Owner where id = " + id, String.class); // concatenated
    }
}
