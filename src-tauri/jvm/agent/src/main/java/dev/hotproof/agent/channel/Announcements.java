package dev.hotproof.agent.channel;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The files through which backends find this agent. They hold its secret, so only their owner may read them. */
public final class Announcements {
    private final Set<Path> files = ConcurrentHashMap.newKeySet();

    public void write(String argument, long pid, String content) throws IOException {
        Path folder = folder(argument);
        boolean posix = folder.getFileSystem().supportedFileAttributeViews().contains("posix");
        if (posix && !Files.isDirectory(folder)) {
            Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        // A temporary file is owner-only on POSIX. Moving it into place means that nobody reads half a file.
        Path draft = Files.createTempFile(folder, "agent", ".tmp");
        if (!posix) {
            restrictToOwner(draft);
        }
        Files.write(draft, content.getBytes(StandardCharsets.UTF_8));
        files.add(Files.move(draft, folder.resolve(pid + ".json"), StandardCopyOption.ATOMIC_MOVE));
    }

    public void removeAll() {
        files.forEach(file -> file.toFile().delete());
    }

    private static Path folder(String argument) {
        if (argument != null && !argument.isEmpty()) {
            return Paths.get(argument).toAbsolutePath();
        }
        String home = System.getenv("HOTPROOF_HOME");
        Path root = home == null || home.isEmpty() ? Paths.get(System.getProperty("user.home"), ".hotproof") : Paths.get(home);
        return root.resolve("agents").toAbsolutePath();
    }

    private static void restrictToOwner(Path file) throws IOException {
        AclFileAttributeView acl = Files.getFileAttributeView(file, AclFileAttributeView.class);
        if (acl != null) {
            acl.setAcl(Collections.singletonList(AclEntry.newBuilder()
                    .setType(AclEntryType.ALLOW)
                    .setPrincipal(acl.getOwner())
                    .setPermissions(EnumSet.allOf(AclEntryPermission.class))
                    .build()));
        }
    }
}
