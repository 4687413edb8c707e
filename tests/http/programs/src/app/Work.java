package app;

import java.util.logging.Logger;

/** A method for each stage of a request. The tests edit them all, and see which ones a request ran. */
public final class Work {
    private static final Logger LOG = Logger.getLogger("work");

    private Work() {}

    public static String filter() { return did("filter", "old"); }
    public static String handler() { return did("handler", "old"); }
    public static String task() { return did("task", "old"); }
    public static String page() { return did("page", "old"); }
    public static String error() { return did("error", "old"); }
    public static String release() { return did("release", "old"); }
    public static String last() { return did("last", "old"); }

    private static String did(String stage, String version) {
        LOG.info(stage);
        return version + " " + stage;
    }
}
