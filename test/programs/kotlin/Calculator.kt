sealed class Term
data class Number(val value: Long) : Term()
data class Sum(val left: Term, val right: Term) : Term()

fun Term.value(): Long = when (this) {
    is Number -> value
    is Sum -> left.value() + right.value()
}

fun main() {
    val terms = sequence { for (i in 1..100L) yield(Number(i * i)) }
    println(terms.take(3).reduce<Term, Term>(::Sum))
    println(terms.reduce<Term, Term>(::Sum).value())
}
