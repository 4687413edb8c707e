package dev.hotproof.agent.structure;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InnerClassNode;
import org.objectweb.asm.tree.MethodNode;

/** What a lowering leaves out of effect. The backend adds what it can see in the code itself. */
final class Caveats {
    /** Annotations on a class that make no framework look at its plain members. */
    private static final Pattern HARMLESS = Pattern.compile("java\\.lang\\..*|kotlin\\..*|(javax|jakarta)\\.inject\\..*|org\\.springframework\\."
            + "(stereotype\\.(Component|Service|Controller)|web\\.bind\\.annotation\\..*|context\\.annotation\\..*|boot\\.autoconfigure\\..*)");
    private static final Pattern ACCESSOR = Pattern.compile("(get|is)\\p{Lu}.*\\(\\)[^V].*|set\\p{Lu}.*\\((\\[*(L[^;]*;|\\w))\\).*");
    private static final Pattern SERIALISATION = Pattern.compile("(read|write)Object|readResolve|writeReplace|serialVersionUID|\\$deserializeLambda\\$");
    /** Calls that are done with a lambda by the time that their caller goes on, or its stream ends. */
    private static final Pattern PASSING = Pattern.compile("\\d+ java/util/(stream/\\w+|Optional\\w*) .*"
            + "|\\d+ java/(util|lang)/\\S+ (forEach|removeIf|replaceAll|sort|compute\\w*|merge) .*");
    private static final String ASPECT = "org/springframework/aop/aspectj/annotation/InstantiationModelAwarePointcutAdvisorImpl";

    private final JsonArray found = new JsonArray();
    private final Lowering lowering;
    private final World world;

    private Caveats(Lowering lowering) {
        this.lowering = lowering;
        this.world = lowering.world;
    }

    /** Those of the kind REFLECTION are all that are in force. The others are this swap's. */
    static JsonArray of(Lowering lowering) {
        Caveats caveats = new Caveats(lowering);
        for (Subject subject : lowering.subjects.values()) {
            if (subject.hasShape() && lowering.results.containsKey(subject.name)) {
                subject.added.values().forEach(member -> caveats.reflection(subject, member, true));
                subject.removed.values().forEach(member -> caveats.reflection(subject, member, false));
            }
            if (subject.hasShape() && subject.isInitialised() && lowering.world.requested.containsKey(subject.name)) {
                caveats.ofEdit(subject, Code.parse(lowering.world.current(subject.name)), Code.parse(subject.next.written));
            }
        }
        return caveats.found;
    }

    static JsonObject caveat(String kind, String about, String message) {
        JsonObject caveat = new JsonObject();
        caveat.addProperty("kind", kind);
        caveat.addProperty("subject", about);
        caveat.addProperty("message", message);
        return caveat;
    }

    private void reflection(Subject subject, Member member, boolean isAdded) {
        String who = whoLooks(subject, member, isAdded);
        if (who != null) {
            String about = member + " of " + Names.dotted(subject.name);
            String state = isAdded ? " was added, and reflection does not see it" : " was removed, and reflection still sees it";
            found.add(caveat("REFLECTION", about, "The " + about + state + " until a restart. That matters because " + who + "."));
        }
    }

    /** Why someone may look for a member by reflection, or null. The backend reports the member's own annotations. */
    private String whoLooks(Subject subject, Member member, boolean isAdded) {
        List<String> supertypes = world.written.supertypes(subject.name);
        if (SERIALISATION.matcher(member.name).matches()) {
            return "serialisation uses it";
        } else if (member.is(Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC) || member.method != null && member.is(Opcodes.ACC_PRIVATE)) {
            return null;
        }
        List<String> annotations = new ArrayList<>();
        supertypes.add(0, subject.name);
        supertypes.stream().map(world.written::type).filter(type -> type != null)
                .forEach(type -> Code.orEmpty(type.visibleAnnotations).forEach(it -> annotations.add(Type.getType(it.desc).getClassName())));
        boolean isComponent = annotations.stream().anyMatch(it -> it.startsWith("org.springframework.") && HARMLESS.matcher(it).matches());
        String telling = annotations.stream().filter(it -> !HARMLESS.matcher(it).matches()).findFirst().orElse(null);
        String annotated = telling == null ? null : "the class has @" + telling.substring(telling.lastIndexOf('.') + 1);
        if (member.isConstructor()) {
            return isComponent ? "Spring chooses a constructor by reflection" : annotated;
        } else if (member.field != null) {
            return isComponent ? null : annotated != null ? annotated
                    : supertypes.contains("java/lang/Cloneable") && isAdded ? "the class is Cloneable, and clone() does not copy it"
                    : supertypes.contains("java/io/Serializable") && !member.is(Opcodes.ACC_TRANSIENT) && !supertypes.contains("java/lang/Enum")
                    ? "the class is Serializable"
                    : member.is(Opcodes.ACC_PUBLIC) ? "JSON libraries and templates read public fields" : null;
        } else if (!isComponent && member.is(Opcodes.ACC_PUBLIC) && ACCESSOR.matcher(member.name + member.descriptor).matches()) {
            return "JSON libraries, templates and data binding find properties by their accessors";
        } else if (!isAdded) {
            return null;
        }
        List<Class<?>> proxies = world.subtypes(subject.loaded).stream().filter(it -> it.getName().contains("CGLIB$$")).collect(Collectors.toList());
        boolean isAdvised = !proxies.isEmpty() && (annotated != null || world.loaded(ASPECT) != null);
        return isAdvised ? (annotated == null ? "the program has aspects" : annotated) + ", and the class's proxy does not intercept it" : null;
    }

    private void ofEdit(Subject subject, ClassNode old, ClassNode next) {
        String name = Names.dotted(subject.name);
        Map<String, Member> was = Member.all(old);
        Map<String, Member> now = Member.all(next);
        if (was.containsKey(Member.INITIALISER) && !now.containsKey(Member.INITIALISER) && !subject.initialiserIsCovered) {
            found.add(caveat("STATIC_INITIALIZER", name, "The static initialiser of " + name + " was removed, and has run already. "
                    + "Its static fields keep their values until a restart."));
        }
        for (Member field : now.values()) {
            boolean isNew = field.field != null && !was.containsKey(field.key) && !field.is(Opcodes.ACC_SYNTHETIC) && field.field.value == null;
            Member replaced = !isNew ? null : was.values().stream()
                    .filter(it -> it.field != null && !now.containsKey(it.key) && !it.is(Opcodes.ACC_SYNTHETIC))
                    .filter(it -> it.name.equals(field.name) || it.key.replace(it.name + ":", ":").equals(field.key.replace(field.name + ":", ":")))
                    .findFirst().orElse(null);
            if (replaced != null) {
                found.add(caveat("EXISTING_INSTANCES", field + " of " + name,
                        "In " + name + ", " + field + " takes the place of " + replaced + ", and does not take over its value."));
            }
        }
        replacedLambdas(name, Numbered.methods(old), Numbered.methods(next));
        old.methods.forEach(method -> removedTargets(name, method));
        for (InnerClassNode gone : old.innerClasses) {
            boolean wasUsed = gone.outerName == null && gone.name.startsWith(subject.name + "$") && world.loaded(gone.name) != null;
            if (wasUsed && next.innerClasses.stream().noneMatch(it -> it.name.equals(gone.name))) {
                replacedClass(name, world.real.type(gone.name), old, next);
            }
        }
    }

    private void replacedLambdas(String name, Map<String, Likeness> was, Map<String, Likeness> now) {
        for (Likeness gone : was.values()) {
            boolean mayBeStored = Numbered.isLambda(gone.name) && !now.containsKey(gone.name) && !PASSING.matcher(gone.taker).matches();
            if (mayBeStored && now.values().stream().anyMatch(it -> !was.containsKey(it.name) && Numbered.stem(it.name).equals(Numbered.stem(gone.name)))) {
                String place = name + "." + gone.maker.replaceFirst("\\(.*", "");
                found.add(caveat("EXISTING_INSTANCES", "lambda in " + place, "A lambda in " + place + " now captures other values, or "
                        + "could not be told from its neighbours. Those that were made before the swap keep their old code."));
            }
        }
    }

    /** A method reference stays bound to the method that it was made with. */
    private void removedTargets(String name, MethodNode maker) {
        List<AbstractInsnNode> code = Code.compiled(maker.instructions);
        for (int at = 0; at < code.size(); at++) {
            Handle target = Code.lambdaBody(code.get(at));
            if (target == null || Numbered.isLambda(target.getName()) || !world.requested.containsKey(target.getOwner())) {
                continue;
            }
            String key = Member.key(target.getName(), target.getDesc(), target.getTag() == Opcodes.H_INVOKESTATIC);
            if (world.written.resolve(target.getOwner(), key) == null && !PASSING.matcher(Numbered.taker(code, at + 1)).matches()) {
                String method = Names.dotted(target.getOwner()) + "::" + target.getName();
                found.add(caveat("EXISTING_INSTANCES", method, "The method behind " + method + " in " + name + " was removed, or has another "
                        + "signature. References that were made before the swap keep its old code."));
            }
        }
    }

    private void replacedClass(String name, ClassNode gone, ClassNode old, ClassNode next) {
        boolean isReplaced = gone != null && (gone.access & Opcodes.ACC_SYNTHETIC) == 0 && next.innerClasses.stream()
                .filter(it -> it.outerName == null && old.innerClasses.stream().noneMatch(known -> known.name.equals(it.name)))
                .map(it -> world.written.type(it.name))
                .anyMatch(it -> it != null && it.superName.equals(gone.superName) && it.interfaces.equals(gone.interfaces));
        if (isReplaced) {
            found.add(caveat("EXISTING_INSTANCES", "class " + gone.name, "An anonymous or local class in " + name + " now captures other "
                    + "values, or could not be told from its neighbours. Its objects from before the swap keep their old code."));
        }
    }
}
