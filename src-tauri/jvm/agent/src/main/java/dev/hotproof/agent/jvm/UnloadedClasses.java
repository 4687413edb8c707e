package dev.hotproof.agent.jvm;

import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Watches classes that are not loaded, so that a reload need not read them all again. What was read of one holds until it
 * loads, its file changes, or a file appears that may hide it.
 */
public final class UnloadedClasses {
    private static final int MOST_CLASSES = 200_000;
    /** Two changes that are closer than this may get the same time. */
    private static final long TICK_MILLIS = 2000;
    /** Network and FUSE file systems answer from a cache or by another clock, and FAT has no change time. */
    private static final List<String> KEEP_CHANGE_TIMES =
            Arrays.asList("ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "tmpfs", "overlay", "apfs");

    /** A class file, a jar, or a package's folder, which need not exist. */
    private static final class Place {
        final Map<String, Object> stamp;
        final Set<String> classes = new HashSet<>(2);

        Place(Map<String, Object> stamp) {
            this.stamp = stamp;
        }
    }

    private final File agentJar;
    private final Map<Path, Place> places = new HashMap<>();
    private final Set<String> watched = new HashSet<>();
    private final Set<String> outdated = new HashSet<>();
    private final Map<Object, Boolean> trustedDevices = new HashMap<>();
    private final List<Path> folders = new ArrayList<>();
    private WeakReference<ClassLoader> home = new WeakReference<>(null);

    public UnloadedClasses(File agentJar) {
        this.agentJar = agentJar;
    }

    /** Starts to watch a class whose file was read after {@code readSince}, and says whether it can. */
    public synchronized boolean watch(String name, ClassLoader application, long readSince) {
        try {
            follow(application);
            String path = name.replace('.', '/');
            URL url = watched.size() < MOST_CLASSES ? application.getResource(path + ".class") : null;
            Path file = url == null ? null : Paths.get(ClassPath.pathOf(url).split("!/")[0]);
            boolean canWatch = file != null && Files.isRegularFile(file) && join(file, name, readSince);
            for (Path folder : folders) {
                canWatch = canWatch && join(folder.resolve(path).getParent(), name, readSince);
            }
            return canWatch && (watched.contains(name) || watched.add(name));
        } catch (IOException | RuntimeException noStamps) {
            return false;
        }
    }

    /** Notes that a class is being read again. */
    public synchronized void renew(String name) {
        outdated.remove(name);
    }

    /** The watched classes that must be read again. Each is named until it has been, so a lost reply loses nothing. */
    public synchronized List<String> outdated(ClassLoader application) throws IOException {
        follow(application);
        for (Class<?> type : Internals.loadedClasses()) {
            outdate(type.getName());
        }
        places.entrySet().removeIf(place -> {
            boolean changed = !isAt(place.getKey(), place.getValue().stamp);
            if (changed) {
                place.getValue().classes.forEach(this::outdate);
            }
            return changed;
        });
        return new ArrayList<>(outdated);
    }

    private void outdate(String name) {
        if (watched.remove(name)) {
            outdated.add(name);
        }
    }

    private void follow(ClassLoader application) throws IOException {
        if (home.get() == application) {
            return;
        }
        new ArrayList<>(watched).forEach(this::outdate);
        places.clear();
        folders.clear();
        ClassPath.of(application, agentJar).stream().map(Paths::get).filter(Files::isDirectory).forEach(folders::add);
        home = new WeakReference<>(application);
    }

    /** A place keeps its first stamp, so a change since then is still reported for the classes that joined earlier. */
    private boolean join(Path path, String name, long readSince) throws IOException {
        if (!places.containsKey(path)) {
            Map<String, Object> stamp = stamp(path);
            if (!stamp.isEmpty() && !(((FileTime) stamp.get("ctime")).toMillis() + TICK_MILLIS <= readSince
                    && trustedDevices.computeIfAbsent(stamp.get("dev"), unseen -> keepsChangeTimes(path)))) {
                return false;
            }
            places.put(path, new Place(stamp));
        }
        places.get(path).classes.add(name);
        return true;
    }

    private static boolean keepsChangeTimes(Path path) {
        try {
            return KEEP_CHANGE_TIMES.contains(Files.getFileStore(path).type());
        } catch (IOException unknown) {
            return false;
        }
    }

    private static boolean isAt(Path path, Map<String, Object> stamp) {
        try {
            return stamp.isEmpty() ? !path.toFile().exists() : stamp(path).equals(stamp);
        } catch (IOException unreadable) {
            return false;
        }
    }

    /** Empty for what does not exist. Every write moves the inode's change time, and no program can set it back. */
    private static Map<String, Object> stamp(Path path) throws IOException {
        try {
            return Files.readAttributes(path, "unix:dev,ino,ctime");
        } catch (NoSuchFileException absent) {
            return Collections.emptyMap();
        }
    }
}
