package dev.hotproof.compiler;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** One folder or jar of the class path. */
final class Entry {
    /** The working directory is often on a class path, and may be a whole home folder. */
    private static final int MAX_FILES_LISTED = 200_000;

    final File file;
    final boolean extracted;

    Entry(File file, boolean extracted) {
        this.file = file;
        this.extracted = extracted;
    }

    /** A JVM passes over a file that is no jar, while javac stops at it. */
    static boolean isReadable(File file) {
        if (!file.isFile()) {
            return file.isDirectory();
        }
        try {
            new ZipFile(file).close();
            return true;
        } catch (IOException noJar) {
            return false;
        }
    }

    List<String> topLevelClasses() {
        try {
            if (file.isFile()) {
                try (ZipFile zip = new ZipFile(file)) {
                    return classNames(zip.stream().map(ZipEntry::getName));
                }
            }
            Path folder = file.toPath().toRealPath();
            try (Stream<Path> files = Files.walk(folder)) {
                return classNames(files.limit(MAX_FILES_LISTED).map(path -> folder.relativize(path).toString()));
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException unreadable) {
            return Collections.emptyList();
        }
    }

    private static List<String> classNames(Stream<String> paths) {
        return paths.filter(path -> path.endsWith(".class") && path.indexOf('$') < 0 && !path.endsWith("-info.class"))
                .map(path -> path.substring(0, path.lastIndexOf('.')).replace('/', '.').replace('\\', '.'))
                .collect(Collectors.toList());
    }

    /** The class file with one character for each byte, to search for names in its constant pool. */
    String classText(String className) throws IOException {
        String path = className.replace('.', '/') + ".class";
        if (file.isDirectory()) {
            return new String(Files.readAllBytes(file.toPath().resolve(path)), StandardCharsets.ISO_8859_1);
        }
        try (ZipFile zip = new ZipFile(file)) {
            ZipEntry entry = zip.getEntry(path);
            if (entry == null) {
                return "";
            }
            byte[] bytes = new byte[(int) entry.getSize()];
            new DataInputStream(zip.getInputStream(entry)).readFully(bytes);
            return new String(bytes, StandardCharsets.ISO_8859_1);
        }
    }
}
