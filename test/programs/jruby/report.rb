require 'digest'
require 'erb'
require 'json'
require 'set'

Order = Struct.new(:item, :price)
random = Random.new(7)
orders = Array.new(50_000) { Order.new("item#{random.rand(12)}", random.rand(1000)) }
totals = orders.group_by(&:item).transform_values { |list| list.sum(&:price) }.sort.to_h
puts ERB.new('<% totals.each do |item, sum| %><%= item %>=<%= sum %> <% end %>').result(binding)
File.write('totals.json', JSON.pretty_generate(totals))
File.chmod(0o640, 'totals.json')
puts Digest::SHA256.file('totals.json').hexdigest, File.stat('totals.json').mode.to_s(8)
fibonacci = Enumerator.new { |out| a, b = 0, 1; loop { out << a; a, b = b, a + b } }
puts Array.new(100) { fibonacci.next }.last, `echo child`
