package dev.executors;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A linked list whose members own their nodes, so that they join without allocating and leave in constant time. */
final class IntrusiveList<T> {
    private @Nullable Node<T> first;
    private @Nullable Node<T> last;
    private int size;

    static final class Node<T> {
        private final T member;
        private @Nullable Node<T> next;
        private @Nullable Node<T> previous;

        Node(T member) {
            this.member = member;
        }
    }

    int size() {
        return size;
    }

    @Nullable
    T first() {
        return first == null ? null : first.member;
    }

    @Nullable
    T last() {
        return last == null ? null : last.member;
    }

    void add(Node<T> node) {
        node.previous = last;
        if (last == null) {
            first = node;
        } else {
            last.next = node;
        }
        last = node;
        size++;
    }

    /** Takes a node out, and tells whether it was in. It must not be in another list. */
    boolean remove(Node<T> node) {
        if (node.previous != null) {
            node.previous.next = node.next;
        } else if (first == node) {
            first = node.next;
        } else {
            return false;
        }
        if (node.next == null) {
            last = node.previous;
        } else {
            node.next.previous = node.previous;
        }
        node.previous = null;
        node.next = null;
        size--;
        return true;
    }

    /** The members, lazily. The list must not change while the stream is in use. */
    Stream<T> stream() {
        return Stream.iterate(first, Objects::nonNull, node -> node.next).map(node -> node.member);
    }

    List<T> toList() {
        List<T> members = new ArrayList<>(size);
        for (Node<T> node = first; node != null; node = node.next) {
            members.add(node.member);
        }
        return members;
    }
}
