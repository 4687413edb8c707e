package dev.hotproof.agent.capture;

import java.lang.ref.WeakReference;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;

/**
 * What a class is to JDBC, found once. Testing an object against several interfaces in turn is slow before JDK 23, and
 * slows the program's own casts on other cores.
 */
final class JdbcType extends WeakReference<Class<?>> {
    static final int SITES = 1 << 9;

    private static final ClassValue<JdbcType> OF_CLASS = new ClassValue<JdbcType>() {
        @Override
        protected JdbcType computeValue(Class<?> type) {
            return new JdbcType(type);
        }
    };
    /** What each hooked method saw last. A race only costs another look-up. */
    private static final JdbcType[] RECENT = new JdbcType[SITES];

    final boolean isConnection;
    final boolean isResultSet;
    final boolean isStatement;
    final boolean isPrepared;
    final boolean isCallable;
    final Dialect dialect;

    private JdbcType(Class<?> type) {
        super(type);
        isConnection = Connection.class.isAssignableFrom(type);
        isResultSet = ResultSet.class.isAssignableFrom(type);
        isStatement = Statement.class.isAssignableFrom(type);
        isPrepared = PreparedStatement.class.isAssignableFrom(type);
        isCallable = CallableStatement.class.isAssignableFrom(type);
        dialect = Dialect.of(type.getName());
    }

    static JdbcType of(Class<?> type) {
        return OF_CLASS.get(type);
    }

    static JdbcType at(int site, Object target) {
        JdbcType type = RECENT[site];
        if (type == null || type.get() != target.getClass()) {
            type = of(target.getClass());
            RECENT[site] = type;
        }
        return type;
    }
}
