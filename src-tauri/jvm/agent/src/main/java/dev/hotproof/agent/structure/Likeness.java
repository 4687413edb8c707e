package dev.hotproof.agent.structure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** What is known of something that the compiler numbers, such as a lambda, so that it can be found in another version. */
final class Likeness {
    private static final double SURE = 0.5;

    final String name;
    /** Two of different kinds never match. */
    String kind;
    final List<String> body = new ArrayList<>();
    /** The method that makes it, and the instruction that takes it. */
    String maker = "";
    String taker = "";
    /** The variables that it captures, where they have names. */
    final List<String> captured = new ArrayList<>();
    /** Whether only the same body makes a match. */
    boolean isRigid;
    private int position;

    Likeness(String name) {
        this.name = name;
    }

    /**
     * The old name of each new one that has a match. A wrong match would give a stored lambda another's body, so there
     * is none where several could be meant and none is much alike. Those that are {@code gone} match only their twins.
     */
    static Map<String, String> match(List<Likeness> live, List<Likeness> gone, List<Likeness> next) {
        Map<String, String> names = new HashMap<>();
        List<Likeness> olds = new ArrayList<>(live);
        List<Likeness> news = new ArrayList<>(next);
        olds.forEach(old -> old.position = live.indexOf(old));
        news.forEach(it -> it.position = next.indexOf(it));
        Predicate<Likeness[]> twins = pair -> pair[0].body.equals(pair[1].body);
        pair(olds, news, names, twins.and(pair -> pair[0].taker.equals(pair[1].taker)));
        pair(olds, news, names, twins);
        pair(olds, news, names, pair -> !pair[1].isRigid && pair[0].score(pair[1]) >= SURE);
        List<Likeness> oldsLeft = new ArrayList<>(olds);
        List<Likeness> newsLeft = new ArrayList<>(news);
        pair(olds, news, names, pair -> !pair[1].isRigid && pair[0].maker.equals(pair[1].maker) && pair[0].taker.equals(pair[1].taker)
                && pair[0].rivals(oldsLeft) == pair[0].rivals(newsLeft));
        pair(new ArrayList<>(gone), news, names, twins);
        return names;
    }

    /** Takes the best pairs first, and of equals those that have moved least. */
    private static void pair(List<Likeness> olds, List<Likeness> news, Map<String, String> names, Predicate<Likeness[]> fits) {
        List<Likeness[]> pairs = new ArrayList<>();
        Map<Likeness[], Double> scores = new HashMap<>();
        for (Likeness old : olds) {
            for (Likeness next : news) {
                Likeness[] pair = {old, next};
                if (old.isKindOf(next) && fits.test(pair)) {
                    pairs.add(pair);
                    scores.put(pair, old.score(next) - Math.abs(old.position - next.position) / 1e6);
                }
            }
        }
        pairs.sort(Comparator.comparingDouble(pair -> -scores.get(pair)));
        for (Likeness[] pair : pairs) {
            if (olds.contains(pair[0]) && news.remove(pair[1])) {
                olds.remove(pair[0]);
                names.put(pair[1].name, pair[0].name);
            }
        }
    }

    /** Variables that are captured in another order would reach the new body in each other's place. */
    private boolean isKindOf(Likeness other) {
        boolean reordered = !captured.equals(other.captured) && new HashSet<>(captured).equals(new HashSet<>(other.captured));
        return kind.equals(other.kind) && !reordered;
    }

    private long rivals(List<Likeness> among) {
        return among.stream().filter(other -> other.kind.equals(kind) && other.maker.equals(maker) && other.taker.equals(taker)).count();
    }

    /** The share of instructions in common, more where both stand in the same place, and less where they do not. */
    private double score(Likeness other) {
        Set<String> shared = new HashSet<>(body);
        Set<String> all = new HashSet<>(body);
        shared.retainAll(new HashSet<>(other.body));
        all.addAll(other.body);
        return shared.size() / (double) Math.max(1, all.size()) + (taker.equals(other.taker) ? 0.1 : -0.3) + (maker.equals(other.maker) ? 0.01 : 0);
    }
}
