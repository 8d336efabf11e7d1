package dev.executors;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A line of tickets for each priority in use, so that the cost grows with the priorities and not with the queue. */
final class PriorityLines {
    private final NavigableMap<Integer, Chain<Ticket>> lines = new TreeMap<>(Comparator.reverseOrder());
    private int size;

    int size() {
        return size;
    }

    /** The first ticket of the highest priority. */
    @Nullable
    Ticket peek() {
        if (size == 0) {
            return null;
        }
        Map.Entry<Integer, Chain<Ticket>> highest = lines.firstEntry();
        return requireNonNull(highest.getValue().first()).member;
    }

    void add(Ticket ticket) {
        lines.computeIfAbsent(ticket.priority, priority -> new Chain<>()).add(ticket.inLine);
        size++;
    }

    /** Takes a ticket out, and tells whether it was in. */
    boolean remove(Ticket ticket) {
        Chain<Ticket> line = lines.get(ticket.priority);
        if (line == null || !line.remove(ticket.inLine)) {
            return false;
        }
        if (line.size() == 0) {
            lines.remove(ticket.priority);
        }
        size--;
        return true;
    }

    /** The tickets, in the order that they would leave. */
    List<Ticket> toList() {
        return lines.values().stream().flatMap(line -> line.toList().stream()).toList();
    }
}
