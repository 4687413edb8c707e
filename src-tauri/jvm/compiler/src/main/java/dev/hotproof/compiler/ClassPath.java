package dev.hotproof.compiler;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** The target's class path, with entries inside another jar ({@code app.jar!/BOOT-INF/lib/x.jar}) extracted. */
final class ClassPath {
    final List<Entry> entries = new ArrayList<>();

    ClassPath(Path scratch, List<String> names) throws IOException {
        for (String name : names) {
            // An earlier helper's copy is what the target runs, even if a build has replaced or deleted the jar since.
            Path note = scratch.resolve("place-" + entries.size());
            if (Files.exists(note)) {
                entries.add(new Entry(new File(new String(Files.readAllBytes(note), StandardCharsets.UTF_8)), true));
                continue;
            }
            int mark = nesting(name);
            if (mark < 0) {
                entries.add(new Entry(new File(name), false));
                continue;
            }
            Path copy = scratch.resolve("nested-" + entries.size());
            String inner = name.substring(mark + 2).replaceAll("[!/]+$", "");
            Path place = extract(name.substring(0, mark), inner, copy);
            Files.write(scratch.resolve("draft"), place.toString().getBytes(StandardCharsets.UTF_8));
            Files.move(scratch.resolve("draft"), note);
            entries.add(new Entry(place.toFile(), true));
        }
    }

    /** A folder's name may end in an exclamation mark too, so the part before the mark must be a file. */
    private static int nesting(String name) {
        int mark = name.indexOf("!/");
        while (mark >= 0 && !new File(name.substring(0, mark)).isFile()) {
            mark = name.indexOf("!/", mark + 1);
        }
        return mark;
    }

    private static Path extract(String outer, String inner, Path copy) throws IOException {
        try (ZipFile zip = new ZipFile(outer)) {
            ZipEntry jar = zip.getEntry(inner);
            if (jar != null && !jar.isDirectory()) {
                return write(zip, jar, copy.resolve(new File(inner).getName()));
            }
            String folder = inner.isEmpty() ? "" : inner + "/";
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().startsWith(folder) && entry.getName().endsWith(".class")) {
                    Path file = copy.resolve(entry.getName().substring(folder.length())).normalize();
                    if (file.startsWith(copy.normalize())) {
                        write(zip, entry, file);
                    }
                }
            }
            return copy;
        } catch (IOException cause) {
            throw new IOException("Cannot extract " + inner + " from " + outer + ": " + cause.getMessage(), cause);
        }
    }

    private static Path write(ZipFile zip, ZipEntry entry, Path file) throws IOException {
        Files.createDirectories(file.getParent());
        try (InputStream content = zip.getInputStream(entry)) {
            Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
        }
        return file;
    }

    /** The target's entries, and then those libraries of which it has no copy. */
    List<File> followedBy(List<File> libraries) {
        List<File> files = entries.stream().map(entry -> entry.file).collect(Collectors.toList());
        Set<String> held = files.stream().map(file -> file.getName() + file.length()).collect(Collectors.toSet());
        libraries.stream().filter(it -> !it.isFile() || !held.contains(it.getName() + it.length())).forEach(files::add);
        return files;
    }

    Set<String> find(List<String> topLevelClasses) {
        Set<String> wanted = new HashSet<>(topLevelClasses);
        return entries.stream()
                .flatMap(entry -> entry.topLevelClasses().stream())
                .filter(wanted::contains)
                .collect(Collectors.toSet());
    }
}
