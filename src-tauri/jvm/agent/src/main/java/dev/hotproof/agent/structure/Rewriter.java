package dev.hotproof.agent.structure;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * Points one method's instructions at where their members really are. Each replacement has the effect on the stack
 * that its instruction had, so the compiler's frames hold.
 */
final class Rewriter {
    private final Lowering lowering;
    private final World world;
    private final Subject subject;
    private final String from;
    private final MethodNode method;
    /** Whether the method runs in a companion. */
    private final boolean moved;

    Rewriter(Lowering lowering, Subject subject, MethodNode method, boolean moved) {
        this.lowering = lowering;
        this.world = lowering.world;
        this.subject = subject;
        this.from = subject.name;
        this.method = method;
        this.moved = moved;
    }

    /** A lambda's body must be a method that its maker can call directly. Any other gets a bridge, which is then rewritten. */
    void bridgeLambdas() {
        for (AbstractInsnNode node : method.instructions) {
            Handle body = Code.lambdaBody(node);
            if (body == null) {
                continue;
            }
            InvokeDynamicInsnNode site = (InvokeDynamicInsnNode) node;
            MethodInsnNode call = callOf(body);
            if (replacement(call) == null) {
                continue;
            }
            Member target = target(call);
            boolean isLambda = target != null && target.owner.name.equals(from) && Numbered.isLambda(target.name);
            Member direct = isLambda && subject.homeOf(target.key) != null ? target : bridge(site, call);
            String home = subject.homeOf(direct.key);
            site.bsmArgs = site.bsmArgs.clone();
            site.bsmArgs[1] = new Handle(Opcodes.H_INVOKESTATIC, home == null ? from : home, direct.name,
                    Bodies.descriptorInCompanion(direct), home == null && Code.isInterface(subject.node));
            subject.isRewritten = true;
        }
    }

    private static MethodInsnNode callOf(Handle body) {
        int tag = body.getTag();
        int opcode = tag == Opcodes.H_INVOKESTATIC ? Opcodes.INVOKESTATIC : tag == Opcodes.H_INVOKEVIRTUAL ? Opcodes.INVOKEVIRTUAL
                : tag == Opcodes.H_INVOKEINTERFACE ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKESPECIAL;
        return new MethodInsnNode(opcode, body.getOwner(), body.getName(), body.getDesc(), body.isInterface());
    }

    private Member bridge(InvokeDynamicInsnNode site, MethodInsnNode call) {
        Type[] captured = Type.getArgumentTypes(site.desc);
        boolean makes = call.name.equals("<init>");
        String descriptor = makes ? Type.getMethodDescriptor(Type.getObjectType(call.owner), Type.getArgumentTypes(call.desc))
                : call.getOpcode() == Opcodes.INVOKESTATIC ? call.desc
                : Code.withReceiver(captured.length > 0 ? captured[0].getInternalName() : call.owner, call.desc);
        String name = "bridge$" + Integer.toHexString((Code.text(call, String::valueOf) + descriptor).hashCode());
        MethodNode bridge = new MethodNode(Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC
                | (Code.isInterface(subject.node) ? Opcodes.ACC_PUBLIC : 0), name, descriptor, null, null);
        if (makes) {
            bridge.instructions.add(Code.of(new TypeInsnNode(Opcodes.NEW, call.owner), new InsnNode(Opcodes.DUP)));
        }
        bridge.instructions.add(Code.loadAll(descriptor));
        bridge.instructions.add(Code.of(call, Code.returnOf(descriptor)));
        subject.adopt(bridge);
        return Member.of(subject.node, bridge);
    }

    void rewrite() {
        Deque<AbstractInsnNode> unfinished = new ArrayDeque<>();
        Map<MethodInsnNode, AbstractInsnNode> made = new HashMap<>();
        for (AbstractInsnNode node : method.instructions) {
            if (node.getOpcode() == Opcodes.NEW) {
                unfinished.push(node);
            } else if (isConstructorCall(node) && !unfinished.isEmpty()) {
                made.put((MethodInsnNode) node, unfinished.pop());
            }
        }
        for (AbstractInsnNode node : method.instructions.toArray()) {
            InsnList replacement = node instanceof FieldInsnNode ? replacement((FieldInsnNode) node)
                    : node instanceof MethodInsnNode ? replacement((MethodInsnNode) node) : null;
            if (isConstructorCall(node)) {
                MethodInsnNode call = (MethodInsnNode) node;
                replacement = made.containsKey(call) ? construct(made.get(call), replacement) : chain(call, replacement);
            }
            if (replacement != null) {
                method.instructions.insertBefore(node, replacement);
                method.instructions.remove(node);
                subject.isRewritten = true;
            }
        }
    }

    private static boolean isConstructorCall(AbstractInsnNode node) {
        return node instanceof MethodInsnNode && ((MethodInsnNode) node).name.equals("<init>");
    }

    /** Null stands in for the unfinished object. The factory takes one copy, and its result takes the place of the other. */
    private InsnList construct(AbstractInsnNode unfinished, InsnList factory) {
        if (factory != null) {
            for (AbstractInsnNode label = unfinished.getPrevious(); label != null && label.getOpcode() < 0; label = label.getPrevious()) {
                for (FrameNode frame : label instanceof LabelNode ? Code.frames(method) : Code.<FrameNode>orEmpty(null)) {
                    Bodies.retype(frame, label, Opcodes.NULL);
                }
            }
            method.instructions.set(unfinished, new InsnNode(Opcodes.ACONST_NULL));
            factory.add(Code.of(new InsnNode(Opcodes.SWAP), new InsnNode(Opcodes.POP)));
        }
        return factory;
    }

    /** The call of {@code this(…)} or {@code super(…)} in a constructor. */
    private InsnList chain(MethodInsnNode call, InsnList factory) {
        Member constructor = Member.of(subject.node, method);
        if (!moved) {
            if (factory != null) {
                lowering.refuse(from, constructor + " calls " + target(call) + ", which the loaded class lacks or keeps private");
            }
            return null;
        }
        InsnList make;
        if (call.owner.equals(from)) {
            make = factory != null ? factory : Code.of(link(Opcodes.H_NEWINVOKESPECIAL, "new", Code.factory(from, call.desc), from, from));
        } else if (call.owner.equals(Code.OBJECT) && (subject.node.access & Opcodes.ACC_ABSTRACT) == 0) {
            make = Code.of(new InsnNode(Opcodes.POP), Code.link("allocate", "new", "()L" + from + ";"));
        } else {
            lowering.refuse(from, constructor + " was added, and only one that starts with this(…) can be in a class that is abstract or has a superclass");
            return null;
        }
        make.add(new VarInsnNode(Opcodes.ASTORE, 0));
        return make;
    }

    private Member target(MethodInsnNode call) {
        return find(call.owner, Member.key(call.name, call.desc, call.getOpcode() == Opcodes.INVOKESTATIC));
    }

    /** Null where the instruction can stay, which is known for most without reading any class. */
    private Member find(String owner, String key) {
        boolean crossesNest = !owner.equals(from) && Names.topLevel(owner).equals(Names.topLevel(from));
        return moved || crossesNest || lowering.unusual.contains(key) ? world.written.resolve(owner, key) : null;
    }

    private InsnList replacement(FieldInsnNode access) {
        int opcode = access.getOpcode();
        boolean isStatic = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
        boolean reads = opcode == Opcodes.GETSTATIC || opcode == Opcodes.GETFIELD;
        Member field = find(access.owner, Member.key(access.name, access.desc, isStatic));
        if (field == null) {
            return null;
        }
        String plain = reads ? "()" + access.desc : "(" + access.desc + ")V";
        String descriptor = isStatic ? plain : Code.withReceiver(access.owner, plain);
        String home = lowering.homeOf(field);
        if (home != null) {
            return isStatic ? initialising(field, new FieldInsnNode(opcode, home, access.name, access.desc))
                    : Code.of(Code.link("field", access.name + Names.VALUES, descriptor, Names.dotted(home)));
        }
        boolean setsFinal = opcode == Opcodes.PUTFIELD && real(field).is(Opcodes.ACC_FINAL)
                && (moved || !method.name.equals("<init>") || !field.owner.name.equals(from));
        String via = setsFinal ? field.owner.name : via(field);
        int kind = isStatic ? reads ? Opcodes.H_GETSTATIC : Opcodes.H_PUTSTATIC : reads ? Opcodes.H_GETFIELD : Opcodes.H_PUTFIELD;
        return via == null ? null : Code.of(link(kind, access.name, descriptor, via, field.owner.name));
    }

    /** For a constructor, the call of a factory. */
    private InsnList replacement(MethodInsnNode call) {
        if (moved && call.owner.equals("java/lang/invoke/MethodHandles") && call.name.equals("lookup")) {
            return Code.of(Code.link("lookup", call.name, call.desc, Names.dotted(from)));
        }
        Member target = target(call);
        if (target == null) {
            return null;
        }
        boolean isSuper = call.getOpcode() == Opcodes.INVOKESPECIAL && target.isVirtual();
        String descriptor = target.isConstructor() ? Code.factory(call.owner, call.desc)
                : target.is(Opcodes.ACC_STATIC) ? call.desc : Code.withReceiver(isSuper ? from : call.owner, call.desc);
        String home = lowering.homeOf(target);
        if (home != null && target.isVirtual() && !isSuper) {
            return Code.of(Code.link("virtual", call.name, descriptor));
        } else if (home != null) {
            return initialising(target, new MethodInsnNode(Opcodes.INVOKESTATIC, home, Bodies.nameInCompanion(target), Bodies.descriptorInCompanion(target)));
        } else if (isSuper && lowering.yields(world.real.resolve(call.owner, target.key))) {
            return Code.of(Code.link("inherited", call.name, descriptor, Names.dotted(from), Names.dotted(call.owner)));
        } else if (isSuper) {
            return moved ? Code.of(link(Opcodes.H_INVOKESPECIAL, call.name, descriptor, from, call.owner)) : null;
        }
        String via = via(target);
        if (via == null && moved && call.getOpcode() == Opcodes.INVOKESPECIAL && !target.isConstructor()) {
            via = from;
        }
        int kind = target.isConstructor() ? Opcodes.H_NEWINVOKESPECIAL : target.is(Opcodes.ACC_STATIC) ? Opcodes.H_INVOKESTATIC : Opcodes.H_INVOKEVIRTUAL;
        return via == null ? null : Code.of(link(kind, target.isConstructor() ? "new" : call.name, descriptor, via, target.owner.name));
    }

    /** With the flags that the JVM has for it. */
    private Member real(Member member) {
        return world.real.members(member.owner.name).getOrDefault(member.key, member);
    }

    /** The class with whose rights a member must be reached, or null when this code has them. */
    private String via(Member member) {
        String owner = member.owner.name;
        Member real = real(member);
        if (real.is(Opcodes.ACC_PRIVATE)) {
            return moved || !world.nestOf(owner).equals(world.nestOf(from)) ? owner : null;
        } else if (real.is(Opcodes.ACC_PUBLIC) || Names.samePackage(owner, from)) {
            return null;
        }
        return member.is(Opcodes.ACC_PUBLIC) || !real.is(Opcodes.ACC_PROTECTED) ? owner : moved ? from : null;
    }

    private InsnList initialising(Member member, AbstractInsnNode use) {
        return member.is(Opcodes.ACC_STATIC) && !member.owner.name.equals(from)
                ? Code.of(Code.link("initialise", "initialise", "()V", Names.dotted(member.owner.name)), use) : Code.of(use);
    }

    private static InvokeDynamicInsnNode link(int kind, String name, String descriptor, String via, String owner) {
        return Code.link("member", name, descriptor, kind, Names.dotted(via), Names.dotted(owner));
    }
}
