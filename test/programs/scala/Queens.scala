import scala.concurrent._, duration._, ExecutionContext.Implicits.global

object Queens {
  case class Queen(row: Int, column: Int) {
    def attacks(q: Queen) = column == q.column || (row - q.row).abs == (column - q.column).abs
  }

  def place(n: Int, row: Int): List[List[Queen]] = row match {
    case 0 => List(Nil)
    case _ => for (rest <- place(n, row - 1); c <- 1 to n; q = Queen(row, c) if !rest.exists(q.attacks)) yield q :: rest
  }

  def main(args: Array[String]): Unit =
    println(Await.result(Future.traverse((4 to 9).toList)(n => Future(n -> place(n, n).size)), 1.minute))
}
