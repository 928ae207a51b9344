import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Prints how many rows each writer has in an H2 database, then adds rows for ever, and prints each once it is committed. */
public class Ledger {
    static final int WRITERS = 3;

    // Without WRITE_DELAY=0, H2 keeps a commit in memory for up to half a second.
    static Connection open() throws SQLException {
        return DriverManager.getConnection("jdbc:h2:./ledger;WRITE_DELAY=0;LOCK_TIMEOUT=600000");
    }

    static String text(int writer, long row) {
        return (writer + ":" + row * row + " ").repeat(1 + (int) (row % 20));
    }

    public static void main(String[] args) throws Exception {
        Statement statement = open().createStatement();
        statement.execute("create table if not exists entries(writer int, n bigint, text varchar, primary key(writer, n))");
        long[] rows = new long[WRITERS];
        try (ResultSet all = statement.executeQuery("select * from entries order by writer, n")) {
            while (all.next()) {
                int writer = all.getInt(1);
                long row = ++rows[writer];
                if (all.getLong(2) != row || !all.getString(3).equals(text(writer, row))) {
                    throw new IllegalStateException("row " + row + " of writer " + writer + " is missing or wrong");
                }
            }
        }
        for (int i = 0; i < WRITERS; i++) System.out.println("found " + i + " " + rows[i]);
        if (args.length > 0) return;
        for (int i = 0; i < WRITERS; i++) {
            int writer = i;
            new Thread(() -> write(writer, rows[writer])).start();
        }
    }

    /** A transaction has two rows, so an odd count shows a torn one. */
    static void write(int writer, long row) {
        try (Connection connection = open(); PreparedStatement insert = connection.prepareStatement("insert into entries values(?, ?, ?)")) {
            connection.setAutoCommit(false);
            while (true) {
                // H2 saves a table, its index and the undo log one after another, so one commit can save half of another's work,
                // on any JVM.
                synchronized (Ledger.class) {
                    for (int i = 0; i < 2; i++) {
                        insert.setInt(1, writer);
                        insert.setLong(2, ++row);
                        insert.setString(3, text(writer, row));
                        insert.execute();
                    }
                    connection.commit();
                }
                System.out.println("committed " + writer + " " + row);
            }
        } catch (SQLException e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
