let $sales := for $i in 1 to 20000
  return <sale day="{xs:date('2020-01-01') + xs:dayTimeDuration('P1D') * ($i * 7 mod 366)}" price="{($i * $i mod 997) div 4}"/>
return <year>{
  for $sale in parse-xml(serialize(<all>{$sales}</all>))//sale
  group by $month := month-from-date($sale/@day)
  order by sum($sale/@price) descending
  return <month name="{format-date($sale[1]/@day, '[MNn]')}" sales="{count($sale)}" mean="{format-number(avg($sale/@price), '0.00')}"/>
}</year>
