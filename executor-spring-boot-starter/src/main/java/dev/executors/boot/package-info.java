/**
 * The starter's API. Start at {@link dev.executors.boot.PoolRegistry}, which finds pools by name and changes them. This
 * package depends on no other package of the starter.
 */
@NullMarked
package dev.executors.boot;

import org.jspecify.annotations.NullMarked;
